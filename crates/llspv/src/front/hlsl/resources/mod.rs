//! The resources that a shader declares.
