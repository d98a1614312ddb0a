"""Settings for the faulty driver, which test/faulty_driver documents, and cases to try it on."""
import struct

CL_DEVICE_TYPE = 0x1000
CL_DEVICE_MAX_COMPUTE_UNITS = 0x1002
CL_DEVICE_MAX_WORK_GROUP_SIZE = 0x1004
CL_DEVICE_MAX_WORK_ITEM_SIZES = 0x1005
CL_DEVICE_MAX_CLOCK_FREQUENCY = 0x100C
CL_DEVICE_MAX_MEM_ALLOC_SIZE = 0x1010
CL_DEVICE_MAX_PARAMETER_SIZE = 0x1017
CL_DEVICE_GLOBAL_MEM_SIZE = 0x101F
CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE = 0x1020
CL_DEVICE_LOCAL_MEM_SIZE = 0x1023
CL_DEVICE_QUEUE_PROPERTIES = 0x102A
CL_DEVICE_NAME = 0x102B
CL_DEVICE_PROFILE = 0x102E
CL_DEVICE_EXTENSIONS = 0x1030
CL_DEVICE_HOST_UNIFIED_MEMORY = 0x1035
CL_DEVICE_NATIVE_VECTOR_WIDTH_INT = 0x1038
CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT = 0x103A
CL_DEVICE_NATIVE_VECTOR_WIDTH_DOUBLE = 0x103B
CL_DEVICE_NATIVE_VECTOR_WIDTH_HALF = 0x103C
CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV = 0x4000
CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV = 0x4001


def uint(value):
    return struct.pack("I", value)


def ulong(*values):
    return struct.pack(f"{len(values)}Q", *values)


def text(value):
    return value.encode() + b"\0"


def nvidia(major):
    return {CL_DEVICE_EXTENSIONS: text("cl_nv_device_attribute_query"),
            CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV: uint(major),
            CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV: uint(0)}


AS_GPU = {CL_DEVICE_TYPE: ulong(4)}
DISCRETE = AS_GPU | {CL_DEVICE_HOST_UNIFIED_MEMORY: uint(0)}
# The fixture's own kernels. Sparing them leaves a fault for the family's check to find.
HARNESS = "spin,sweep,probe"
# Lets a device without half run the kernels that need it.
HALF_AS_FLOAT = {"replace": "#pragma OPENCL EXTENSION cl_khr_fp16 : enable",
                 "with_": "#define half float"}
# Three cheap cases. A fault with FROM=SECOND_BUILD begins in the second.
THREE_CASES = "^fma_sweep/accum:(1|2|4)$"
FIRST, SECOND, THIRD = (f"fma_sweep/accum:{count}" for count in (1, 2, 4))
SECOND_BUILD = "CHAINS=2 "
QUICK = ("--runs=2", "--work-items=64", "--iters=69")

# Some cases of every family, by the --size that suits them, each with the variant to pin.
SAMPLE = {
    65536: {
        "peak/int4": "chains=2,shape=factor",
        "fma_sweep/accum:2": "",
        "fma_sweep/one_wave/accum:2": "",
        "tensor/mma_f16": "",
        "math/native_sqrt/float": "vector=16",
        "transfer/h2d/map/bytes:65536": "",
        "transfer/d2d/copy/bytes:65536": "",
        "queue/launches/queues:2": "",
        "global_write/int4/bytes:65536/writes:4": "",
        "global_write_stream/int4/bytes:65536/buffer": "",
        "bandwidth/read/float4": "unroll=4",
        "bandwidth/copy/float4": "unroll=4",
        "latency/dispatch": "",
        "latency/memory/bytes:65536": "",
        "latency/local": "",
        "throughput/op/int_to_float": "",
        "intensity/float/ops:2": "rounds=4",
        "sync/barrier/group:32": "",
        "sync/atomic/add_float/contended": "",
        "branch/ways:4": "",
        "reduce/sequential/n:65536": "",
        "reduce/atomic/n:65536": "",
    },
    40: {
        "compile/source/cached": "",
        "matmul/transposed/n:40": "",
        "conv/tiled/size:40/filter:3/channels:1": "",
    },
}
SAMPLE_FLAGS = ("--work-items=512", "--iters=69", "--budget=2")


class Driver:
    """The environment that puts the faulty driver in front of the real one."""

    def __init__(self, library, log, info=None, simulated_time=False, **settings):
        self.log_file = log
        self.env = {"OPENCL_LAYERS": str(library), "FAULTY_LOG": str(log)}
        self.env |= {f"FAULTY_{key.strip('_').upper()}": str(value)
                     for key, value in settings.items()}
        for query, answer in (info or {}).items():
            self.env[f"FAULTY_INFO_{query:X}"] = answer.hex() if answer else "refused"
        if simulated_time:
            self.env |= {"FAULTY_SIMULATED_TIME": "1", "LD_PRELOAD": str(library)}

    def lines(self, start):
        lines = self.log_file.read_text().splitlines()
        assert "loaded" in lines, "this ICD loader does not load layers"
        return [line for line in lines if line.startswith(start)]
