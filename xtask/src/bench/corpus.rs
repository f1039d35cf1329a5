//! The kernels of darktable and hashcat, from Debian's packages, as clang 19 optimizes them.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::{Result, succeed};

const PACKAGES: [&str; 2] = ["darktable", "hashcat-data"];
const CLANG: [&str; 8] =
    ["--no-default-config", "--target=spir64", "-cl-std=CL1.2", "-O2", "-fgnu89-inline", "-w", "-emit-llvm", "-c"];

/// What hashcat's host defines for a plain GPU.
const HASHCAT_DEFINES: &str = "KERNEL_STATIC INCLUDE_PATH=. XM2S(x)=#x M2S(x)=XM2S(x) VENDOR_ID=64 DEVICE_TYPE=4 \
    LOCAL_MEM_TYPE=1 DGST_R0=0 DGST_R1=1 DGST_R2=2 DGST_R3=3 DGST_ELEM=4 ATTACK_EXEC=11 ATTACK_KERN=0 ATTACK_MODE=0";
const HASHCAT_KERNELS: [(&str, &str); 6] = [
    ("m00600_a1-optimized", "VECT_SIZE=2"),
    ("m01400_a1-pure", "VECT_SIZE=1"),
    ("m01500_a3-pure", "VECT_SIZE=1 DESCRYPT_SALT=1234"),
    ("m03200-pure", "VECT_SIZE=1 FIXED_LOCAL_SIZE=8"),
    ("m13723-pure", "VECT_SIZE=1 _unroll"),
    ("m22000-pure", "VECT_SIZE=2 _unroll"),
];
/// Without it, megabytes of functions that nothing calls would stay.
const STATIC_FUNCTIONS: &str = "#include <inc_vendor.h>\n#undef DECLSPEC\n#define DECLSPEC static\n";

/// Gives the bitcode files, and leaves `empty.bc` beside them. What is in `folder` already is kept.
pub fn build(tools: &Path, folder: &Path) -> Result<Vec<PathBuf>> {
    let share = unpack(folder)?.join("usr/share");
    let (darktable, hashcat) = (share.join("darktable/kernels"), share.join("hashcat/OpenCL"));
    let compile = |name: &str, source: String, headers: &Path, defines: &str| -> Result<PathBuf> {
        let (code, bitcode) = (folder.join(format!("{name}.cl")), folder.join(format!("{name}.bc")));
        if !bitcode.exists() {
            fs::write(&code, source)?;
            let mut clang = Command::new(tools.join("clang-19/bin/clang-19"));
            clang
                .args(CLANG)
                .arg("-I")
                .arg(headers)
                .args(defines.split_whitespace().map(|define| format!("-D{define}")));
            succeed(clang.arg(&code).arg("-o").arg(&bitcode))?;
        }
        Ok(bitcode)
    };
    compile("empty", String::new(), folder, "")?;
    let mut names = Vec::new();
    for entry in fs::read_dir(&darktable)? {
        names.extend(entry?.file_name().to_str().and_then(|name| name.strip_suffix(".cl")).map(String::from));
    }
    names.sort();
    let darktable = names.iter().map(|name| compile(name, format!("#include <{name}.cl>\n"), &darktable, ""));
    let hashcat = HASHCAT_KERNELS.iter().map(|(name, own)| {
        compile(
            name,
            format!("{STATIC_FUNCTIONS}#include <{name}.cl>\n"),
            &hashcat,
            &format!("{HASHCAT_DEFINES} {own}"),
        )
    });
    darktable.chain(hashcat).collect()
}

/// Downloads the packages without installing them.
fn unpack(folder: &Path) -> Result<PathBuf> {
    let (packages, unpacked) = (folder.join("packages"), folder.join("unpacked"));
    if !unpacked.exists() {
        fs::create_dir_all(&packages)?;
        succeed(Command::new("apt-get").arg("download").args(PACKAGES).current_dir(&packages))?;
        let partial = folder.join("unpacking");
        for package in fs::read_dir(&packages)? {
            succeed(Command::new("dpkg-deb").arg("--extract").arg(package?.path()).arg(&partial))?;
        }
        fs::rename(partial, &unpacked)?;
    }
    Ok(unpacked)
}
