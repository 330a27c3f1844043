"""Installing, and each example as someone outside the checkout would build it."""

import shutil
import sys
import tarfile
import tomllib

import pytest
from PIL import Image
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

    places = ["prefix=/my usr", "LIBDIR=/my usr/lib/x86_64-linux-gnu", f"DESTDIR={tmp_path}"]
    sh("make", "install", *places)
    assert files() == [
        *["liblife.a", "liblife.so", "liblife.so.0", f"liblife.so.{VERSION}"],
        *["life-config-version.cmake", "life-config.cmake", "life.h", "life.hpp", "life.pc"],
    ]
    lib = tmp_path / "my usr/lib/x86_64-linux-gnu"
    assert "soname: [liblife.so.0]" in sh("readelf", "-d", lib / "liblife.so")
    exports = ["nm", "-D", "--defined-only", "--format=just-symbols"]
    assert sh(*exports, lib / "liblife.so") == sh(*exports, "target/release/liblife.so")
    assert (lib / "pkgconfig/life.pc").read_text().splitlines()[:3] == [
        r"prefix=/my\ usr",
        "libdir=${prefix}/lib/x86_64-linux-gnu",
        "includedir=${prefix}/include",
    ]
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


@pytest.mark.parametrize(("wanted", "status"), [("0.1...1", 0), (f"0.1...<{VERSION}", 1)])
def test_cmake_heeds_the_end_of_a_range(prefix, tmp_path, wanted, status):
    lines = [
        "cmake_minimum_required(VERSION 3.19)",
        "project(a C)",
        f"find_package(life {wanted} REQUIRED)",
    ]
    (tmp_path / "CMakeLists.txt").write_text("\n".join(lines))
    sh("cmake", ".", f"-DCMAKE_PREFIX_PATH={prefix}", cwd=tmp_path, status=status)


def test_the_static_library_links_beside_other_rust_code(outside, prefix, tmp_path):
    other = (
        '#[no_mangle] pub extern "C" fn other() { std::panic::catch_unwind(|| println!()).ok(); }'
    )
    (tmp_path / "other.rs").write_text(other)
    for library, lto in [
        (ROOT / "target/release/liblife.a", "off"),
        (prefix / "lib/liblife.a", "fat"),
    ]:
        outside("rustc", "--crate-type=staticlib", f"-Clto={lto}", "other.rs")
        link = ["-Wl,--gc-sections,-u,other", library, "libother.a", "-lpthread", "-ldl", "-lm"]
        outside("cc", EXAMPLES / "glider.c", f"-I{prefix}/include", *link)
        assert "generation 24" in outside("./a.out")


def test_ctypes(outside):
    assert outside(sys.executable, EXAMPLES / "plain_ctypes.py") == STEPPED


def test_java(outside):
    assert outside("java", "-cp", "/usr/share/java/jna.jar", EXAMPLES / "java/Step.java") == STEPPED


def test_node(outside, tmp_path):
    outside("npm", "install", "--prefix", ".", "koffi@3")
    assert outside("node", shutil.copy(EXAMPLES / "node/step.mjs", tmp_path)) == STEPPED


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


def test_another_crate_depends_on_the_packaged_one(tmp_path):
    sh("cargo", "package", "--allow-dirty", "--no-verify", "--target-dir", tmp_path)
    with tarfile.open(tmp_path / f"package/liblife-c-{VERSION}.crate") as crate:
        crate.extractall(tmp_path, filter="data")
    sh("cargo", "new", "--vcs=none", "user", cwd=tmp_path)
    sh("cargo", "add", "--path", f"../liblife-c-{VERSION}", cwd=tmp_path / "user")
    shutil.copy(EXAMPLES / "gun.rs", tmp_path / "user/src/main.rs")
    assert sh("cargo", "run", cwd=tmp_path / "user") == STEPPED + "166666666713\n"


def test_the_film(tmp_path):
    (tmp_path / "acorn.rle").write_text("bo$3bo$2o2b3o!")
    sh(sys.executable, EXAMPLES / "gif.py", "acorn.rle", "acorn.gif", cwd=tmp_path)
    with Image.open(tmp_path / "acorn.gif") as film:
        assert film.n_frames == 90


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
