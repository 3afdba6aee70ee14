//! Generates the gRPC code. `protox` parses the proto, so no `protoc` is needed.

use std::error::Error;
use std::path::PathBuf;
use std::{env, fs};

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=proto");
    println!("cargo::rustc-check-cfg=cfg(unoptimized)");
    if env::var("OPT_LEVEL")? == "0" {
        println!("cargo::rustc-cfg=unoptimized");
    }

    let mut compiler = protox::Compiler::new(["proto"])?;
    compiler.include_source_info(true).open_file("mulgame/v1/solver.proto")?;

    // Reflection serves these bytes, comments included.
    let descriptors = PathBuf::from(env::var("OUT_DIR")?).join("descriptors.bin");
    fs::write(descriptors, compiler.encode_file_descriptor_set())?;

    tonic_prost_build::configure().btree_map(".").compile_fds(compiler.file_descriptor_set())?;
    Ok(())
}
