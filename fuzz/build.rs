//! Finds SPIRV-Tools among the test tools. Without them, the system's will do.

fn main() {
    println!("cargo::rerun-if-env-changed=LLSPV_TEST_TOOLS");
    if let Ok(tools) = std::env::var("LLSPV_TEST_TOOLS") {
        println!("cargo::rustc-link-search={tools}/env/lib");
        println!("cargo::rustc-link-arg=-Wl,-rpath,{tools}/env/lib");
    }
}
