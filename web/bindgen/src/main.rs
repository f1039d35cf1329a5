//! `bindgen MODULE.wasm FOLDER` does what the command `wasm-bindgen --target web` does, in the version that the lock
//! file has for the library. The two must be the same.

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [module, folder] = &arguments[..] else { return Err("usage: bindgen MODULE.wasm FOLDER".into()) };
    let mut bindgen = wasm_bindgen_cli_support::Bindgen::new();
    bindgen.input_path(module).out_name("llspv").typescript(true).remove_name_section(true);
    Ok(bindgen.web(true)?.generate(folder)?)
}
