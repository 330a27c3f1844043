"""Other targets, which `rustup target add` installs."""

import pytest
from tools import ROOT, STEPPED, sh

# Apart from target/release, which other tests use meanwhile.
TARGET_DIR = "target/cross"


def test_aarch64_with_neon():
    target, qemu = "aarch64-unknown-linux-gnu", "qemu-aarch64 -L /usr/aarch64-linux-gnu"
    output = sh(
        *["make", "test", f"TARGET={target}", f"BUILD={TARGET_DIR}", f"RUNNER={qemu}"],
        *["CC=aarch64-linux-gnu-gcc", "CXX=aarch64-linux-gnu-g++"],
        CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_LINKER="aarch64-linux-gnu-gcc",
        CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_RUNNER=qemu,
    )
    assert "passed, 0 failed" in output and "test result: ok" in output
    sh(*qemu.split(), ROOT / TARGET_DIR / target / "release/bin/step", "neon")


@pytest.mark.parametrize("flags", ["", "-Ctarget-feature=+simd128"])
def test_wasm_in_node(flags):
    target = "wasm32-unknown-unknown"
    build = ["cargo", "build", "--release", "--target", target, "--target-dir", TARGET_DIR]
    sh(*build, CARGO_TARGET_WASM32_UNKNOWN_UNKNOWN_RUSTFLAGS=flags)
    output = sh("node", "examples/node/wasm.mjs", f"{TARGET_DIR}/{target}/release/life.wasm")
    assert output == STEPPED + "000000011011\n"


@pytest.mark.parametrize("target", ["x86_64-pc-windows-msvc", "aarch64-apple-darwin"])
def test_it_compiles_for(target):
    check = ["cargo", "check", "--target", target, "--target-dir", TARGET_DIR]
    output = sh(*check, "--message-format=json")
    assert '"success":true' in output and '"level":"warning"' not in output
