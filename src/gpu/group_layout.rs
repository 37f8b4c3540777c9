//! A bind group layout that can be part of a cache's key.

use std::ops::Deref;

use wgpu::{BindGroupLayout, BindGroupLayoutEntry, Device};

/// wgpu compares layouts by handle, so this keeps the entries too.
#[derive(Clone)]
pub(crate) struct GroupLayout {
    layout: BindGroupLayout,
    pub(super) entries: Vec<BindGroupLayoutEntry>,
}

impl GroupLayout {
    pub fn new(device: &Device, label: &str, entries: Vec<BindGroupLayoutEntry>) -> Self {
        let descriptor = wgpu::BindGroupLayoutDescriptor { label: Some(label), entries: &entries };
        Self { layout: device.create_bind_group_layout(&descriptor), entries }
    }
}

impl Deref for GroupLayout {
    type Target = BindGroupLayout;

    fn deref(&self) -> &BindGroupLayout {
        &self.layout
    }
}
