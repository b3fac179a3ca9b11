//! Compiles the C++ library. What it consists of is read from its CMake files and headers.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Mutex;
use std::{env, fs, thread};

fn variable(name: &str) -> String {
    env::var(name).unwrap_or_default()
}

fn read(path: &Path) -> String {
    fs::read_to_string(path).unwrap_or_else(|error| panic!("{}: {error}", path.display()))
}

/// What follows `opening` in each line that starts with it, without the closing parenthesis.
fn calls<'a>(text: &'a str, opening: &'a str) -> impl Iterator<Item = &'a str> {
    text.lines().filter_map(move |line| line.strip_prefix(opening)?.strip_suffix(')'))
}

/// The sources that the CMake file of `folder` and those of its unconditional subfolders name.
fn sources(folder: &Path) -> Vec<PathBuf> {
    let text = read(&folder.join("CMakeLists.txt"));
    let own = text
        .lines()
        .filter(|line| !line.trim_start().starts_with('#'))
        .flat_map(|line| line.split([' ', '(', ')']))
        .filter(|word| word.ends_with(".cpp"))
        .map(|word| folder.join(word.trim_start_matches("${CMAKE_CURRENT_SOURCE_DIR}/")));
    let nested = calls(&text, "add_subdirectory(").flat_map(|name| sources(&folder.join(name)));
    own.chain(nested).collect()
}

#[derive(Clone, Copy, PartialEq)]
enum Kernels {
    X86,
    Neon,
    Portable,
}

/// The flags that a source needs beyond the common ones, or `None` if it is for another CPU. A
/// source for one instruction set has that at the end of its name.
fn own_flags<'a>(source: &Path, kernels: Kernels, cmake: &'a str) -> Option<Vec<&'a str>> {
    let suffix = source.file_stem()?.to_str()?.rsplit('_').next()?;
    let mut x86_sets = calls(cmake, "  set(flags_").filter_map(|rest| rest.split_once(' '));
    match x86_sets.find(|(name, _)| *name == suffix) {
        Some((_, flags)) => (kernels == Kernels::X86).then(|| flags.split(' ').collect()),
        None => (suffix != "neon" || kernels == Kernels::Neon).then(Vec::new),
    }
}

fn common_settings(root: &Path, kernels: Kernels) -> cc::Build {
    let mut build = cc::Build::new();
    build.debug(false).define("NDEBUG", None);
    build.cpp(true).cpp_link_stdlib(None).warnings(false);
    for flag in ["-std=c++20", "-fno-exceptions", "-fno-rtti", "-fvisibility=hidden"] {
        build.flag(flag);
    }
    for folder in
        ["pglz", "pglz/include", "third_party/xsimd/include", "third_party/xxhash/include"]
    {
        build.include(root.join(folder));
    }
    let version = format!("\"{}\"", variable("CARGO_PKG_VERSION"));
    build.define("PGLZ_VERSION_STRING", version.as_str()).define("LIBPGLZ_BUILDING_ARCHIVE", None);
    if kernels == Kernels::X86 {
        build.define("PGLZ_X86_KERNELS", None);
        build.flag_if_supported("-Wa,-mbranches-within-32B-boundaries");
    } else if kernels == Kernels::Neon {
        build.define("PGLZ_NEON_KERNEL", None);
    }
    build
}

/// Runs as many at a time as Cargo allows.
fn run_all(commands: Vec<Command>) {
    let commands = Mutex::new(commands.into_iter());
    let next_command = || commands.lock().unwrap().next();
    thread::scope(|scope| {
        for _ in 0..variable("NUM_JOBS").parse().unwrap_or(1) {
            scope.spawn(|| {
                while let Some(mut command) = next_command() {
                    let status = command.status();
                    assert!(matches!(status, Ok(s) if s.success()), "{command:?}: {status:?}");
                }
            });
        }
    });
}

fn compile(root: &Path, output: &Path) {
    let target = (variable("CARGO_CFG_TARGET_ARCH"), variable("CARGO_CFG_TARGET_ENDIAN"));
    let kernels = match (target.0.as_str(), target.1.as_str()) {
        ("x86_64", _) => Kernels::X86,
        ("aarch64", "little") => Kernels::Neon,
        _ => Kernels::Portable,
    };
    let mut build = common_settings(root, kernels);
    let mut methods = vec!["LZ4", "ZSTD"];
    methods.retain(|method| variable(&format!("CARGO_FEATURE_{method}")) == "1");
    for method in &methods {
        build.define(&format!("PGLZ_WITH_{method}"), None);
    }

    // cc has no flags for single files, so it gives the commands and then archives their objects.
    let compiler = build.get_compiler();
    let header = output.join("precompiled.hpp");
    fs::copy(root.join("pglz/precompiled.hpp"), &header).unwrap();
    let mut precompile = compiler.to_command();
    precompile.arg("-xc++-header").arg(&header).arg("-o").arg(header.with_extension("hpp.gch"));
    run_all(vec![precompile]);

    let cmake = read(&root.join("pglz/CMakeLists.txt"));
    let mut commands = Vec::new();
    for (number, source) in sources(&root.join("pglz")).iter().enumerate() {
        let mut command = compiler.to_command();
        match own_flags(source, kernels, &cmake) {
            None => continue,
            Some(flags) if flags.is_empty() => command.arg("-include").arg(&header),
            // Without the optimiser, the linker could keep a copy of a shared inline function that
            // was compiled for a newer CPU.
            Some(flags) => command.args(flags).arg("-O3"),
        };
        let object = output.join(format!("pglz_{number}.o"));
        command.arg("-c").arg(source).arg("-o").arg(&object);
        commands.push(command);
        build.object(object);
    }
    run_all(commands);
    build.compile("pglz");
    for method in methods {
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
