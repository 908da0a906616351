//! Builds a component from a build script.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use wasmtime::{Config, Engine, OptLevel, RegallocAlgorithm, Result, ensure};

const TARGET: &str = "wasm32-wasip2";
const LIMITS: &str = include_str!("../../wit/limits.json");

/// Builds `package` into `target/guest`, and leaves its native code in `OUT_DIR/component.cwasm`.
pub(crate) fn precompile(package: &str, mut config: Config) -> Result<()> {
    let out = PathBuf::from(env::var("OUT_DIR")?);
    let component = build(package, &out)?;
    // Naming the target stops Cranelift from tuning the code to the build machine's CPU.
    config.target(&env::var("TARGET")?)?;
    enable_cpu_features(&mut config)?;
    if env::var("OPT_LEVEL")? == "0" {
        // An unoptimised program is wanted soon rather than fast.
        config
            .cranelift_opt_level(OptLevel::None)
            .cranelift_regalloc_algorithm(RegallocAlgorithm::SinglePass);
    }
    fs::write(
        out.join("component.cwasm"),
        Engine::new(&config)?.precompile_component(&fs::read(component)?)?,
    )?;
    Ok(())
}

fn build(package: &str, out: &Path) -> Result<PathBuf> {
    require_target()?;
    // OUT_DIR is TARGET-DIR/[TRIPLE/]PROFILE/build/PACKAGE/out. All profiles and systems share one guest build.
    let triple = env::var("TARGET")?;
    let mut above = out.ancestors().skip(4);
    let target_dir = above.find(|folder| !folder.ends_with(&triple));
    let target_dir = target_dir.unwrap_or(out).join("guest");
    // Node cannot cap a memory from outside, so the component declares its own maximum.
    let max_memory = &serde_json::from_str::<serde_json::Value>(LIMITS)?["MAX_MEMORY_BYTES"];
    let flags = [
        "-Ctarget-feature=+simd128",
        &format!("-Clink-arg=--max-memory={max_memory}"),
    ];
    let status = Command::new(env::var("CARGO")?)
        .args([
            "build",
            "--quiet",
            "--profile",
            "guest",
            "--target",
            TARGET,
            "--package",
            package,
            "--target-dir",
        ])
        .arg(&target_dir)
        // The native host's own flags and clippy's wrapper are not meant for the guest.
        .env("CARGO_ENCODED_RUSTFLAGS", flags.join("\x1f"))
        .env_remove("RUSTC_WORKSPACE_WRAPPER")
        .status()?;
    ensure!(status.success(), "{package} did not build");
    let component = target_dir
        .join(TARGET)
        .join("guest")
        .join(package.replace('-', "_"))
        .with_extension("wasm");
    watch_sources(&component.with_extension("d"))?;
    Ok(component)
}

fn require_target() -> Result<()> {
    let printed = Command::new(env::var("RUSTC")?)
        .args(["--print", "target-libdir", "--target", TARGET])
        .output()?;
    let installed = Path::new(String::from_utf8(printed.stdout)?.trim()).is_dir();
    ensure!(
        installed,
        "the Wasm target is missing. Run: rustup target add {TARGET}"
    );
    Ok(())
}

fn watch_sources(dependency_file: &Path) -> Result<()> {
    let rule = fs::read_to_string(dependency_file)?.replace("\\ ", "\0");
    for source in rule.split_whitespace().skip(1) {
        println!("cargo::rerun-if-changed={}", source.replace('\0', " "));
    }
    let manifest_dir = PathBuf::from(env::var("CARGO_MANIFEST_DIR")?);
    if let Some(root) = manifest_dir
        .ancestors()
        .find(|folder| folder.join("Cargo.lock").is_file())
    {
        for shared in ["Cargo.toml", "Cargo.lock", "wit"] {
            println!("cargo::rerun-if-changed={}", root.join(shared).display());
        }
    }
    Ok(())
}

/// The guest needs x86-64-v2 for its SIMD code, and uses more only where the native host is compiled for more.
fn enable_cpu_features(config: &mut Config) -> Result<()> {
    if env::var("CARGO_CFG_TARGET_ARCH")? != "x86_64" {
        return Ok(());
    }
    let host_features = env::var("CARGO_CFG_TARGET_FEATURE")?;
    let optional = host_features
        .split(',')
        .filter(|name| ["avx", "avx2", "bmi1", "bmi2", "lzcnt"].contains(name));
    for feature in ["sse3", "ssse3", "sse41", "sse42", "popcnt"]
        .into_iter()
        .chain(optional)
    {
        // SAFETY: wasmtime checks each of these against the CPU when it loads the code, and refuses a mismatch.
        #[expect(unsafe_code)]
        unsafe {
            config.cranelift_flag_enable(&format!("has_{feature}"))
        };
    }
    Ok(())
}
