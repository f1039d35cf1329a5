export * from "./compiler.js";
export * from "./host.js";
export type * from "./reflection.js";
