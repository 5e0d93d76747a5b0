"""Times driver calls beside C and NVIDIA's cuda.bindings, and kernels beside CUDA C.

Usage: compare.py [BUILD]. It needs a GPU, the CUDA Toolkit and the cuda-bindings package.
Each call's time is the least of 200 batches of 500, over five processes that take turns.
"""

import importlib
import os
import subprocess
import sys
import tempfile
import timeit
from pathlib import Path

HERE = Path(__file__).resolve().parent
PTX = ".version 7.0\n.target sm_75\n.address_size 64\n.visible .entry empty() { ret; }\n"


def time_bindings() -> None:
    driver = importlib.import_module("cuda.bindings.driver")
    driver.cuInit(0)
    driver.cuCtxSetCurrent(driver.cuDevicePrimaryCtxRetain(0)[1])
    module = driver.cuModuleLoadData(PTX.encode() + b"\0")[1]
    function, stream = driver.cuModuleGetFunction(module, b"empty")[1], driver.cuStreamCreate(0)[1]
    names = {**vars(driver), "f": function, "s": stream}
    for call in ("cuCtxGetCurrent()", "cuStreamQuery(s)", "cuLaunchKernel(f,1,1,1,1,1,1,0,s,0,0)"):
        assert eval(call, names)[0] == 0
        times = timeit.repeat(call, "cuStreamSynchronize(s)", repeat=200, number=500, globals=names)
        print(call.partition("(")[0], min(times) / 500 * 1e9)


def main(build: str) -> None:
    stillpoint = f"{build}/cli/stillpoint"
    toolkit = os.environ.get("CUDA_HOME", "/usr/local/cuda")
    with tempfile.TemporaryDirectory() as folder:
        flags = ["-O2", f"-I{build}", f"-L{toolkit}/lib64/stubs", "-lcuda"]
        subprocess.run(["cc", HERE / "calls.c", "-o", f"{folder}/calls", *flags], check=True)
        commands = {
            "C": [f"{folder}/calls", PTX],
            "bindings": [sys.executable, __file__, "--bindings"],
            "Stillpoint": [stillpoint, "--cuda=driver", str(HERE / "calls.jl"), PTX],
        }
        best: dict[str, dict[str, float]] = {name: {} for name in commands}
        for name, command in list(commands.items()) * 5:
            for line in subprocess.check_output(command, text=True).splitlines():
                call, taken = line.split()
                best[name][call] = min(best[name].get(call, float("inf")), float(taken))
    print(f"{'ns':16} {'C':>8} {'bindings':>9} {'Stillpoint':>11}   share of bindings' overhead")
    for call, own in best["Stillpoint"].items():
        floor, peer = (
            best[name][call.replace("@cuda", "cuLaunchKernel")] for name in list(best)[:2]
        )
        print(
            f"{call:16} {floor:8.0f} {peer:9.0f} {own:11.0f}   {(own - floor) / (peer - floor):.2f}"
        )
    sys.stdout.flush()
    subprocess.run([stillpoint, "--cuda=driver", HERE / "kernels.jl"], check=True)


if __name__ == "__main__":
    if sys.argv[1:] == ["--bindings"]:
        time_bindings()
    else:
        main(sys.argv[1] if sys.argv[1:] else "build")
