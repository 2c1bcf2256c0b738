//! The references that callers hold.

use rustler::Resource;

use lib_path_core::live::SharedGrid;
use lib_path_core::query::Field;

pub struct GridHandle(pub SharedGrid);

#[rustler::resource_impl]
impl Resource for GridHandle {}

pub struct FieldHandle(pub Field);

#[rustler::resource_impl]
impl Resource for FieldHandle {}
