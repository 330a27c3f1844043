"""Installing, and each example as someone outside the checkout would build it."""

import shutil
import sys
import tarfile
import tomllib

import pytest
from tools import ROOT, STEPPED, STRICT, sh

EXAMPLES = ROOT / "examples"
VERSION = tomllib.loads((ROOT / "Cargo.toml").read_text())["package"]["version"]


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    prefix = tmp_path_factory.mktemp("prefix")
    sh("make", "install", f"PREFIX={prefix}", "REFRESH=")
    return prefix


@pytest.fixture
def outside(prefix, tmp_path):
    paths = {"PKG_CONFIG_PATH": prefix / "lib/pkgconfig", "LD_LIBRARY_PATH": prefix / "lib"}
    return lambda *command, **variables: sh(*command, cwd=tmp_path, **paths, **variables)


def test_a_staged_install_and_uninstall(tmp_path):
    def files():
        return sorted(path.name for path in tmp_path.rglob("*") if not path.is_dir())

    places = ["PREFIX=/usr", "LIBDIR=/usr/lib/x86_64-linux-gnu", f"DESTDIR={tmp_path}"]
    sh("make", "install", *places)
    assert files() == [
        *["liblife.a", "liblife.so", "liblife.so.0", f"liblife.so.{VERSION}"],
        *["life-config-version.cmake", "life-config.cmake", "life.h", "life.hpp", "life.pc"],
    ]
    lib = tmp_path / "usr/lib/x86_64-linux-gnu"
    assert "soname: [liblife.so.0]" in sh("readelf", "-d", lib / "liblife.so")
    exports = ["nm", "-D", "--defined-only", "--format=just-symbols"]
    assert sh(*exports, lib / "liblife.so") == sh(*exports, "target/release/liblife.so")
    assert str(tmp_path) not in (lib / "pkgconfig/life.pc").read_text()
    sh("make", "uninstall", *places)
    assert files() == []


def test_the_build_tree_needs_only_the_library_path(tmp_path):
    sh("cargo", "build", "--release")
    sh("cc", "examples/glider.c", "-Iinclude", "-Ltarget/release", "-llife", "-o", tmp_path / "a")
    assert "generation 24\n" in sh(tmp_path / "a", LD_LIBRARY_PATH="target/release")


@pytest.mark.parametrize(("query", "link"), [([], []), (["--static"], ["-static"])])
def test_pkg_config(outside, query, link):
    assert outside("pkg-config", "--modversion", "life") == f"{VERSION}\n"
    flags = outside("pkg-config", "--cflags", "--libs", *query, "life").split()
    outside("cc", *STRICT, EXAMPLES / "glider.c", *link, *flags)
    last_frame = outside("./a.out").split("generation 24\n")[1].split()
    assert [divmod(at, 16) for at, cell in enumerate(last_frame) if cell == "O"] == [
        (6, 7),
        (7, 8),
        (8, 6),
        (8, 7),
        (8, 8),
    ]


def test_cmake(outside, prefix):
    flags = f"-DCMAKE_CXX_FLAGS={' '.join(STRICT)}"
    outside("cmake", EXAMPLES / "cmake", f"-DCMAKE_PREFIX_PATH={prefix}", flags)
    outside("cmake", "--build", ".")
    assert outside("./step") == outside("./step_static") == STEPPED + "period 120\n"


def test_ctypes(outside):
    assert outside(sys.executable, EXAMPLES / "plain_ctypes.py") == STEPPED


def test_java(outside):
    assert outside("java", "-cp", "/usr/share/java/jna.jar", EXAMPLES / "java/Step.java") == STEPPED


def test_node(outside, tmp_path):
    outside("npm", "install", "--prefix", ".", "koffi@3")
    assert outside("node", shutil.copy(EXAMPLES / "node/step.cjs", tmp_path)) == STEPPED


def test_go(outside, tmp_path):
    assert outside("go", "run", EXAMPLES / "go/step.go", GOCACHE=tmp_path / "cache") == STEPPED


def test_mpi(outside):
    outside(
        "mpicc",
        *STRICT,
        EXAMPLES / "mpi.c",
        *outside("pkg-config", "--cflags", "--libs", "life").split(),
    )
    local = "--mca pml ob1 --mca btl self,vader --mca oob_tcp_if_include lo --mca plm isolated"
    mpirun = ["mpirun", "--allow-run-as-root", "--oversubscribe", *local.split(), "-n"]
    alone = outside(*mpirun, 1, "./a.out")
    assert int(alone.split()[1].rstrip(",")) > 10_000
    assert outside(*mpirun, 3, "./a.out") == alone


def test_the_packaged_crate_builds_elsewhere(tmp_path):
    sh("cargo", "package", "--allow-dirty", "--no-verify", "--target-dir", tmp_path)
    with tarfile.open(tmp_path / f"package/liblife-c-{VERSION}.crate") as crate:
        crate.extractall(tmp_path, filter="data")
    sh("cargo", "build", "--release", cwd=tmp_path / f"liblife-c-{VERSION}")
    assert "life_step" in sh(
        "nm", "-D", tmp_path / f"liblife-c-{VERSION}/target/release/liblife.so"
    )


def test_pip_installs_from_git(tmp_path):
    """This installs the last commit. The other Python tests use a wheel of the working tree."""
    sh(sys.executable, "-m", "venv", tmp_path)
    sh(tmp_path / "bin/pip", "install", f"git+file://{ROOT}#subdirectory=python")
    output = sh(tmp_path / "bin/python", EXAMPLES / "arrays.py")
    assert output == STEPPED + "Cycle(period=120, start=0)\n"
    assert (
        sh(tmp_path / "bin/python", "-c", "import liblife; print(liblife.__version__)")
        == f"{VERSION}\n"
    )
