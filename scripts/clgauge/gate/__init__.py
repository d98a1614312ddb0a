"""The regression gate. It uses the standard library only."""
