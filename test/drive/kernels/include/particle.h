#pragma once

typedef struct {
  char kind;
  float4 position;
  float4 velocity;
  float mass;
} Particle;
