//! Listing, choosing, timing and comparing devices.

use crate::{Folder, finish};

#[test]
fn every_listed_label_chooses_its_device() {
    let folder = Folder::new();
    let listed = finish(&mut folder.with_every_driver("--devices"), 0).0;
    let labels: Vec<_> = listed.lines().filter_map(|line| line.split(' ').next()).collect();
    assert_eq!(labels, ["opencl:0", "opencl:1", "vulkan:0"]);
    for (line, label) in listed.lines().zip(labels) {
        let timed = finish(&mut folder.with_every_driver(&format!("saxpy.cl 2 1 1 -d {label} --time=3")), 0).0;
        assert!(timed.starts_with("y = [3.0]\n") && timed.contains("s (the median of 3, from "), "{timed}");
        assert!(timed.ends_with(&format!(" on {line}\n")), "{timed}");
    }
    folder.fails("saxpy.cl 2 1 1 -d abacus", 1, "there is no device that matches `abacus`\nnote: there is opencl:0");
}

#[test]
fn a_missing_driver_is_explained_and_the_other_is_used() {
    let folder = Folder::new();
    let without_opencl = |line: &str| {
        let mut command = folder.command(line);
        command.env("OCL_ICD_VENDORS", "/nonexistent");
        command
    };
    assert_eq!(finish(&mut without_opencl("saxpy.cl 2 1 1"), 0).0, "y = [3.0]\n");
    assert!(finish(&mut without_opencl("saxpy.cl 2 1 1 -d opencl"), 1).1.contains("install your GPU's driver"));
    assert!(finish(&mut without_opencl("saxpy.cl 2 1 1 --compare"), 1).1.contains("no second device to compare with"));
    let (_, said) = finish(without_opencl("--devices").env("VULKAN_DYLIB_PATH", "/nonexistent"), 1);
    assert!(said.contains("or PoCL") && said.contains("the Vulkan loader is missing"), "{said}");
}

#[test]
fn pocl_and_lavapipe_are_compared_in_either_order() {
    let folder = Folder::new();
    for devices in ["-d pocl", "-d lavapipe -d pocl"] {
        let line = format!("saxpy.cl 0.3 random:999 random:999 --compare --quiet {devices}");
        let (printed, _) = finish(&mut folder.with_every_driver(&line), 0);
        assert!(printed.starts_with("these devices agree on all 1998 numbers:\n"), "{printed}");
        assert!(printed.contains("(Portable Computing Language)") && printed.contains("(llvmpipe)"), "{printed}");
    }
}

#[test]
fn a_disagreement_is_a_failure() {
    let folder = Folder::new();
    let source = "kernel void k(global float *p) {
                  #ifdef __opencl_c_pipes
                    p[1] = p[2] = 0.25f;
                  #else
                    p[1] = 0.125f;
                  #endif
                  }";
    folder.write("unlike.cl", source);
    let line = "unlike.cl -cl-std=CL3.0 zeros:3 -n 1 -c -q";
    let (printed, said) = finish(&mut folder.command(line), 1);
    assert!(printed.starts_with("p differs in 2 of 3 numbers: number 1 is 0.25 on opencl:"), "{printed}");
    assert!(printed.ends_with(" and 0.125 on vulkan:0\n") && said.contains("disagree"), "{printed}{said}");
    assert!(folder.run(&format!("{line} --tolerance 0.3")).contains("agree on all 3 numbers"));
}
