//! Compiles the C++ library, whose sources `sources.txt` lists.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{env, fs};

/// The ends of the names of sources for one instruction set, each with its machine and its flags.
const INSTRUCTION_SETS: [(&str, &str, &str); 4] = [
    ("ssse3", "x86_64", "-mssse3"),
    ("avx2", "x86_64", "-mavx2 -mbmi -mbmi2 -mpopcnt"),
    (
        "vbmi2",
        "x86_64",
        "-mavx2 -mbmi -mbmi2 -mpopcnt -mavx512f -mavx512bw -mavx512dq -mavx512vl -mavx512vbmi \
         -mavx512vbmi2",
    ),
    ("neon", "aarch64", ""),
];

fn variable(name: &str) -> String {
    env::var(name).unwrap_or_default()
}

fn read(path: &Path) -> String {
    fs::read_to_string(path).unwrap_or_else(|error| panic!("{}: {error}", path.display()))
}

/// The target's architecture, if vector kernels may exist for it.
fn kernel_machine() -> Option<String> {
    (variable("CARGO_CFG_TARGET_ENDIAN") == "little").then(|| variable("CARGO_CFG_TARGET_ARCH"))
}

/// The libraries that the crate's features ask for.
fn methods() -> impl Iterator<Item = &'static str> {
    ["LZ4", "ZSTD"].into_iter().filter(|name| variable(&format!("CARGO_FEATURE_{name}")) == "1")
}

fn common_settings(root: &Path) -> cc::Build {
    let mut build = cc::Build::new();
    build.debug(false).define("NDEBUG", None).define("_FILE_OFFSET_BITS", "64");
    build.cpp(true).cpp_link_stdlib(None).warnings(false);
    for flag in ["-std=c++20", "-fno-exceptions", "-fno-rtti", "-fvisibility=hidden"] {
        build.flag(flag);
    }
    // gcc takes an included source for a header, where an unnamed namespace would be a mistake.
    build.flag("-Wno-subobject-linkage").flag("-Wno-unknown-warning-option");
    for folder in
        ["pglz", "pglz/include", "third_party/xsimd/include", "third_party/xxhash/include"]
    {
        build.include(root.join(folder));
    }
    let version = format!("\"{}\"", variable("CARGO_PKG_VERSION"));
    build.define("PGLZ_VERSION_STRING", version.as_str()).define("LIBPGLZ_BUILDING_ARCHIVE", None);
    for method in methods() {
        build.define(&format!("PGLZ_WITH_{method}"), None);
    }
    match kernel_machine().as_deref() {
        Some("x86_64") => build
            .define("PGLZ_X86_KERNELS", None)
            .flag_if_supported("-Wa,-mbranches-within-32B-boundaries"),
        Some("aarch64") => build.define("PGLZ_NEON_KERNEL", None),
        _ => &mut build,
    };
    build
}

/// Compiles the sources of each folder as one unit, since most of the time goes to their headers.
fn compile_archive(mut build: cc::Build, name: &str, sources: &[&str], output: &Path) {
    let mut units = BTreeMap::<_, String>::new();
    for source in sources {
        *units.entry(source.split('/').next().unwrap()).or_default() +=
            &format!("#include <{source}>\n");
    }
    for (folder, text) in units {
        let unit = output.join(format!("{name}_{folder}.cpp"));
        fs::write(&unit, text).unwrap();
        build.file(unit);
    }
    build.compile(name);
}

fn compile(root: &Path, output: &Path) {
    let list = read(&root.join("pglz/sources.txt"));
    let sources = || list.lines().filter(|line| !line.is_empty() && !line.starts_with('#'));
    let is_for = |source: &str, set: &str| source.ends_with(&format!("_{set}.cpp"));
    let common = common_settings(root);

    let plain: Vec<_> = sources()
        .filter(|source| !INSTRUCTION_SETS.iter().any(|set| is_for(source, set.0)))
        .collect();
    compile_archive(common.clone(), "pglz", &plain, output);
    for (set, machine, flags) in INSTRUCTION_SETS {
        if kernel_machine().as_deref() != Some(machine) {
            continue;
        }
        let mut build = common.clone();
        // Without the optimiser, the linker could keep a copy of a shared inline function that was
        // compiled for a newer CPU.
        for flag in flags.split_whitespace().chain(["-O3"]) {
            build.flag(flag);
        }
        let own: Vec<_> = sources().filter(|source| is_for(source, set)).collect();
        compile_archive(build, &format!("pglz_{set}"), &own, output);
    }
    for method in methods() {
        println!("cargo:rustc-link-lib={}", method.to_lowercase());
    }
}

/// The failures of the library's `enum class Status`, as the input of the macro `statuses!`.
fn statuses(header: &str) -> String {
    let capitalised = |word: &str| word[..1].to_uppercase() + &word[1..];
    let variant = |line: &str| {
        let (name, rest) = line.strip_prefix("  ")?.split_once(" = ")?;
        let (number, comment) = rest.split_once(',')?;
        let number = number.parse::<i32>().ok().filter(|&number| number != 0)?;
        let meaning = comment.split_once("///<").map_or("", |(_, text)| text);
        let name: String = name.split('_').map(capitalised).collect();
        Some(format!("{name} = {number}, {:?};\n", format!("Status {number}.{meaning}")))
    };
    format!("statuses! {{\n{}}}\n", header.lines().filter_map(variant).collect::<String>())
}

fn main() {
    // scripts/bundle copies the library into the crate. In a checkout it lies around the crate.
    let folder = PathBuf::from(variable("CARGO_MANIFEST_DIR"));
    let root = folder.join(if folder.join("library").exists() { "library" } else { "../.." });
    println!("cargo:rustc-env=PGLZ_ROOT={}", root.display());
    for entry in fs::read_dir(root.join("pglz")).unwrap().flatten() {
        if entry.file_name() != "rust" {
            println!("cargo:rerun-if-changed={}", entry.path().display());
        }
    }

    let output = PathBuf::from(variable("OUT_DIR"));
    let header = read(&root.join("pglz/include/pglz/result.hpp"));
    fs::write(output.join("statuses.rs"), statuses(&header)).unwrap();

    // Documenting and linting link nothing.
    println!("cargo:rerun-if-env-changed=DOCS_RS");
    if env::var_os("DOCS_RS").is_none() {
        compile(&root, &output);
    }
}
