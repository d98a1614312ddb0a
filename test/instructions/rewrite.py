"""Rewrites a kernel that uses a GPU's own instructions, so that any driver can run it.

It is the faulty driver's COMPILER. Inline PTX and vendors' built-in functions become calls of the
plain implementations in the .cl files beside it. These arguments change what it does:
  --without=TEXT     A program that holds the text does not build.
  --qcom-swapped     The second operand of qcom_dot8_acc is the signed one.
"""
import os
import re
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).parent
STRING = r'"(?:[^"\\]|\\.)*"'
BITS = {"f16": 16, "bf16": 16, "tf32": 32, "f64": 32, "s8": 8, "e4m3": 8}
PLAIN = {
    r"//.*|(cp\.async\.bulk\.)?prefetch\..*|fence\.proxy\..*": "",
    r"wgmma\.(fence|commit_group|wait_group)\..*": "",
    r"add\.u32": "{0} = {1} + {2}",
    r"dp4a\.s32\.s32": "{0} = {3} + PlainDot(true, {1}, true, {2})",
    r"mov\.u32|createpolicy\..*": "{0} = 0",
    r"red\.global\.add\.f32": "*{0} += {1}",
    r"cp\.async\.c[ag]\.shared\.global": "CopyAsync(state, {0}, {1}, {2})",
    r"cp\.async(\.bulk)?\.commit_group": "++state->committed_groups",
    r"cp\.async\.wait_group": "WaitForCopies(state, {0})",
    r"cp\.async\.wait_all": "WaitForCopies(state, -1)",
    r"bar\.(sync|arrive)": "",  # The group already meets in every WaitForPhase.
    r"bar\.warp\.sync": "barrier(CLK_LOCAL_MEM_FENCE)",
    r"shfl\.sync\.idx\.b32": "{0} = {1}",  # For a value that all lanes have.
    r"cvta\.param\.u64": "{0} = (ulong)maps.maps",
    r"st\.global\.cs\.v4\.f32": "vstore4((float4)({1[0]}, {1[1]}, {1[2]}, {1[3]}), 0, {0})",
    r"st\.shared\.v2\.f32": "vstore2((float2)({1[0]}, {1[1]}), 0, "
                            "(local float*)Shared(state, {0}))",
    r"mbarrier\.init\..*": "vstore2((uint2)({1}, 0), 0, Barrier(state, {0}))",
    r"mbarrier\.arrive\.expect_tx\..*": "state->expected_bytes = {2}",
    r"mbarrier\.try_wait\.parity\..*": "WaitForPhase(state, {1}, {2})",
    r"mbarrier\.try_wait\.shared.*": "WaitAlone(state, {1}, 0)",  # Only for a first phase.
    r"cp\.async\.bulk\.tensor\.2d\.shared.*": "LoadBox(state, {0}, {1}, {2[0]}, {2[1]}, {3})",
    r"cp\.async\.bulk\.tensor\.2d\.global.*": "StoreBox(state, {0}, {1[0]}, {1[1]}, {2})",
    r"cp\.async\.bulk\.wait_group\.read": "WaitForStores(state, {0})",
}


def closing(text, start):
    """The index after the bracket that closes the one at `start`."""
    depth = 0
    for token in re.compile(STRING + r"|[(){}]").finditer(text, start):
        depth += (token[0] in "({") - (token[0] in ")}")
        if depth == 0:
            return token.end()


def words(registers, element):
    values = [f"as_uint((float){each})" if element == "f64" else each for each in registers]
    return f"(uint8)({', '.join(values + ['0'] * (8 - len(values)))})"


def mma(opcode, d, a, b, c):
    rows, depth, element = re.fullmatch(
        r"mma\.sync\.aligned\.m(\d+)n8k(\d+)\.row\.col\.\w+\.(\w+)\.\3\.\w+", opcode).groups()
    words_in_row = int(depth) * BITS[element] // 32
    assert (len(d), 32 * len(a), 4 * len(b)) == (int(rows) // 4, int(rows) * words_in_row,
                                                 words_in_row), opcode
    return (f"const float4 product = Mma(state, {words(a, element)}, {words(b, element)}, {rows}, "
            f"{depth}, {element});"
            + "".join(f"{d[i]} = {c[i]} + product.s{i};" for i in range(len(d))))


def wgmma(opcode, d, a, b, *options):
    columns, depth, element = re.fullmatch(
        r"wgmma\.mma_async\.sync\.aligned\.m64n(\d+)k(\d+)\.\w+\.(\w+)\.\3", opcode).groups()
    in_registers = isinstance(a, list)
    # Whether to add; for floats, the signs; for 16 bits, whether A in memory and B are transposed.
    adds = ["1"] * (1 if element == "s8" else 3)
    transposed = ["0"] * (1 if in_registers else 2) if BITS[element] == 16 else []
    assert list(options) == adds + transposed and 2 * len(d) == int(columns), opcode
    source = f"Exchange(state, {words(a, element)}, 0, 32), 0" if in_registers else f"0, {a}"
    return (f"float product[{len(d)}]; Wgmma(state, product, {source}, {b}, {columns}, {depth}, "
            f"{element});"
            + "".join(f"{each} += product[{i}];" for i, each in enumerate(d)))


def ldmatrix(opcode, d, address):
    assert opcode == "ldmatrix.sync.aligned.m8n8.x4.shared.b16"
    return (f"const uint4 loaded = LoadMatrices(state, {address});"
            + "".join(f"{each} = loaded.s{i};" for i, each in enumerate(d)))


def tensormap(opcode, address, *values):
    dimension = values[0] if len(values) == 2 else 0
    return f"SetField({address}, {opcode.split('.')[3]}, {dimension}, (ulong){values[-1]});"


def translate_asm(inside):
    """`inside` is what stands between the brackets of an asm statement."""
    template = re.match(rf"(\s*{STRING})+", inside)
    ptx = "".join(literal[1:-1] for literal in re.findall(STRING, template[0])).rstrip("; ")
    ptx = re.sub(r"^\{.*again: (.*?);.*", r"\1", ptx)  # A loop round one instruction.
    values = [inside[found.end() - 1:closing(inside, found.end() - 1)]
              for found in re.compile(r'"[=+]?\w"\s*\(').finditer(inside, template.end())]
    opcode, _, rest = ptx.partition(" ")

    def value(operand):
        if operand.startswith("{"):
            return [value(each.strip()) for each in operand[1:-1].split(",")]
        return re.sub(r"%(\d+)", lambda number: values[int(number[1])], operand.strip("[]"))

    operands = [value(operand) for operand in re.findall(r"\{[^}]*\}|[^], ]+", rest)]
    for pattern, plain in PLAIN.items():
        if re.fullmatch(pattern, opcode):
            return plain.format(*operands)
    function = {"mma": mma, "wgmma": wgmma, "ldmatrix": ldmatrix,
                "tensormap": tensormap}[opcode.partition(".")[0]]
    return f"do {{ {function(opcode, *operands)} }} while (0)"


def without_asm(text):
    while found := re.search(r"\basm( volatile)?\s*\(", text):
        end = closing(text, found.end() - 1)
        text = text[:found.start()] + translate_asm(text[found.end():end - 1]) + text[end:]
    return text


def with_state(text):
    """Declares `state` in each kernel that needs it, and passes it to the functions that do."""
    for name in re.findall(r"\bvoid\s+(\w+)\s*\([^;{]*\{", text):
        head = re.search(rf"(\bkernel\b[^;{{]*?)?\bvoid\s+{name}\s*\([^;{{]*\{{", text)
        body = text[head.end():closing(text, head.end() - 1)]
        if not re.search(r"\bstate\b|_mfma_|_wmma_|_matrix_mad_", body):
            continue
        if not head[1]:
            text = re.sub(rf"(void\s+)?\b{name}\(",
                          lambda call: call[0] + ("State* state, " if call[1] else "state, "), text)
            continue
        array = re.search(r"\blocal \w+ (\w+)\[[^;]*;", body)
        at = head.end() + (array.end() if array else 0)
        text = (f"{text[:at]} local LaneOperands lane_operands[256]; State state[1];"
                f"state->lanes = lane_operands;"
                f"state->window = (local uchar*){array[1] if array else 'lane_operands'};"
                f"state->requested = state->completed = state->committed_groups = 0;"
                f"state->loads_requested = state->loads_completed = 0;"
                f"state->stores_requested = state->stores_completed = 0;{text[at:]}")
    return text


def main():
    defines = [word for word in os.environ["OPTIONS"].split() if word.startswith("-D")]
    text = subprocess.run(["cpp", "-P", "-undef", "-nostdinc", *defines], stdin=sys.stdin,
                          check=True, stdout=subprocess.PIPE, text=True).stdout
    for argument in sys.argv[1:]:
        if argument.startswith("--without=") and (lacked := argument.partition("=")[2]) in text:
            sys.exit(f"error: this compiler has no {lacked}")
    sub_group = re.search(r"intel_reqd_sub_group_size\((\d+)\)", text)
    text = re.sub(r"__attribute__\(\(intel_reqd\w+\(\d+\)\)\)|.*\(\(overloadable\)\) intel_.*|"
                  r"#pragma OPENCL EXTENSION cl_(khr_fp16|arm_|qcom_).*", "", text)
    # PoCL would take minutes to compile the barriers of an unrolled loop.
    text = re.sub(r"#pragma unroll.*", "#pragma nounroll", text)
    print(f"#define sub_group_size {sub_group[1] if sub_group else 0}",
          f"#define qcom_signs_first {int('--qcom-swapped' not in sys.argv)}",
          *((HERE / name).read_text() for name in ("common.cl", "builtins.cl", "ptx.cl",
                                                   "tma.cl")),
          with_state(without_asm(text)), sep="\n")


main()
