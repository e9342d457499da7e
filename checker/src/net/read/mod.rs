//! Reading a net from PNML, and claims about it from the formula files of the Model Checking Contest.

mod attributes;
mod extensions;
mod formulas;
mod names;
mod pnml;
mod xml;

pub(super) use formulas::claims;
pub(super) use names::Directory;
pub(super) use pnml::net;
pub(super) use xml::text_of_file;
