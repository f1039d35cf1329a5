//! The `llspv-run` command, as a user calls it.

mod arguments;
mod cuda;
mod devices;
mod files;
mod fitting;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

const BOTH: [&str; 2] = ["opencl", "vulkan"];

/// A fresh folder with the kernels in it.
struct Folder(PathBuf);

impl Folder {
    fn new() -> Self {
        let test = std::thread::current().name().expect("the harness names a test's thread").replace("::", "-");
        let folder = Self(Path::new(env!("CARGO_TARGET_TMPDIR")).join("llspv-run").join(test));
        if folder.0.exists() {
            fs::remove_dir_all(&folder.0).unwrap();
        }
        fs::create_dir_all(&folder.0).unwrap();
        folder.write("kernels.cl", include_str!("kernels.cl"));
        folder.write("images.cl", include_str!("images.cl"));
        folder.write("saxpy.cl", include_str!("../../../../examples/saxpy.cl"));
        folder
    }

    fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::write(self.0.join(name), contents).unwrap();
    }

    fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.0.join(name)).unwrap()
    }

    /// The command must keep Vulkan apart from PoCL by itself.
    fn with_every_driver(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_llspv-run"));
        command.current_dir(&self.0).args(line.split_whitespace()).env_remove("LLSPV_ISOLATE_VULKAN");
        command
    }

    /// With one OpenCL driver, since each takes long to start.
    fn command(&self, line: &str) -> Command {
        let vendors = std::env::var("OCL_ICD_VENDORS").expect("run the tests with `scripts/test`");
        let mut command = self.with_every_driver(line);
        command.env("OCL_ICD_VENDORS", format!("{vendors}/intel-ocl-cpu.icd"));
        command
    }

    #[track_caller]
    fn run(&self, line: &str) -> String {
        finish(&mut self.command(line), 0).0
    }

    /// Checks what the command prints on OpenCL and on Vulkan.
    #[track_caller]
    fn prints(&self, line: &str, expected: &str) {
        for device in BOTH {
            assert_eq!(self.run(&format!("{line} --validate -d {device}")).trim_end(), expected, "on {device}");
        }
    }

    /// On OpenCL.
    #[track_caller]
    fn fails(&self, line: &str, status: i32, message: &str) {
        let (_, said) = finish(self.command(line).env("VK_DRIVER_FILES", "/nonexistent"), status);
        assert!(said.contains(message), "{said}");
    }
}

/// Standard output and standard error.
#[track_caller]
fn finish(command: &mut Command, status: i32) -> (String, String) {
    let output = command.output().unwrap();
    let [printed, said] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    assert_eq!(output.status.code(), Some(status), "{command:?}\n{printed}{said}");
    (printed, said)
}

#[test]
fn the_first_example_of_the_manual() {
    let root = Folder(concat!(env!("CARGO_MANIFEST_DIR"), "/../..").into());
    let manual = String::from_utf8(root.read("docs/reference/running.md")).unwrap();
    let shown = manual.split_once("```console\n").unwrap().1.split_once("```").unwrap().0;
    let steps: Vec<_> = shown.split("$ llspv-run ").filter_map(|step| step.split_once('\n')).collect();
    assert_eq!(steps.len(), 2);
    steps.into_iter().for_each(|(line, output)| assert_eq!(root.run(line), output));
}

#[test]
fn the_manual_has_every_option_of_the_help() {
    let manual = include_str!("../../../../docs/reference/running.md");
    let help = Folder::new().run("--help");
    let options: Vec<_> = help.split([' ', ',', '[', '`', '\n', '.']).filter(|word| word.starts_with("--")).collect();
    let missing: Vec<_> = options.iter().filter(|option| !manual.contains(&format!("`{option}"))).collect();
    assert!(options.contains(&"--compare") && missing.is_empty(), "{missing:?}");
}
