//! The device, the engine, its effects and its updates.

use std::collections::BTreeMap;

use motes::{ColliderId, EffectId, FieldId, Gpu, Instance, Particles, wgpu};
use wasm_bindgen::prelude::*;

use crate::handles::Handles;
use crate::loading::{Builder, Built};
use crate::values::Result;

#[wasm_bindgen]
pub struct Device(Gpu);

#[wasm_bindgen]
impl Device {
    /// A host that shares the device, as three.js does, may want all that the adapter allows.
    pub async fn open() -> Result<Device> {
        let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle());
        Ok(Self(Gpu::open_async(&instance, None, |most| most).await?))
    }

    #[wasm_bindgen(unchecked_return_type = "GPUDevice")]
    pub fn handle(&self) -> JsValue {
        self.0.device.as_webgpu().cloned().into()
    }
}

#[wasm_bindgen]
pub struct Engine {
    pub(crate) gpu: Gpu,
    pub(crate) particles: Particles,
    pub(crate) effects: Handles<EffectId>,
    pub(crate) instances: Handles<Instance>,
    pub(crate) fields: Handles<FieldId>,
    pub(crate) colliders: Handles<ColliderId>,
    /// The buffer of each instance that has supplied points, by its number.
    pub(crate) points: BTreeMap<u32, wgpu::Buffer>,
}

#[wasm_bindgen]
impl Engine {
    #[wasm_bindgen(constructor)]
    pub fn new(device: Device) -> Result<Engine> {
        Ok(Self {
            particles: Particles::new(&device.0.device, &device.0.queue)?,
            gpu: device.0,
            effects: Handles::default(),
            instances: Handles::default(),
            fields: Handles::default(),
            colliders: Handles::default(),
            points: BTreeMap::new(),
        })
    }

    pub fn builder(&self) -> Builder {
        Builder(self.particles.effect_builder())
    }

    pub fn install(&mut self, built: Built) -> Result<u32> {
        Ok(self.effects.add(self.particles.install(built.0)?))
    }

    pub fn install_replacing(&mut self, effect: u32, built: Built) -> Result {
        Ok(self.particles.install_replacing(self.effects.get(effect)?, built.0)?)
    }

    pub fn remove(&mut self, effect: u32) -> Result {
        Ok(self.particles.remove(self.effects.remove(effect)?)?)
    }

    /// The name and the default of each of an effect's parameters that is a number.
    #[wasm_bindgen(unchecked_return_type = "[string, number][]")]
    pub fn parameters(&self, effect: u32) -> Result<js_sys::Array> {
        let parameters = self.particles.parameters(self.effects.get(effect)?)?;
        Ok(parameters
            .map(|(name, default)| js_sys::Array::of2(&name.into(), &default.into()))
            .collect())
    }

    pub fn update(&mut self, seconds: f32) -> Result {
        Ok(self.gpu.submit(|encoder| self.particles.update(encoder, seconds))?)
    }

    pub fn take_finished(&mut self) -> Vec<u32> {
        let finished = self.particles.take_finished();
        let numbers = self.numbers_if(!finished.is_empty());
        finished.iter().filter_map(|instance| numbers.get(instance).copied()).collect()
    }

    /// Each event is 19 numbers: its instance, template and trigger, and then its position, velocity, normal, colour and size.
    pub fn take_events(&mut self) -> Vec<f64> {
        let (events, mut rows) = (self.particles.take_events().list, Vec::new());
        let numbers = self.numbers_if(!events.is_empty());
        for event in events {
            let Some(&number) = numbers.get(&event.instance) else { continue };
            rows.extend([number, event.template as u32, event.trigger as u32].map(f64::from));
            let vectors: [&[f32]; 5] = [
                event.position.as_ref(),
                event.velocity.as_ref(),
                event.normal.as_ref(),
                event.colour.as_ref(),
                event.size.as_ref(),
            ];
            rows.extend(vectors.concat().into_iter().map(f64::from));
        }
        rows
    }

    /// Forgets the instances that have gone, and returns their numbers.
    pub fn take_removed(&mut self) -> Vec<u32> {
        let removed =
            self.instances.iter().filter(|(_, instance)| !self.particles.is_playing(*instance));
        let removed: Vec<_> = removed.map(|(number, _)| number).collect();
        for number in &removed {
            _ = self.instances.remove(*number);
            self.points.remove(number);
        }
        removed
    }

    pub fn usage(&self) -> Vec<f64> {
        let usage = self.particles.usage();
        [usage.gpu_bytes, usage.texture_bytes, usage.dispatches.into(), usage.pipelines as u64]
            .map(|count| count as f64)
            .into()
    }

    pub fn set_memory_budget(&mut self, bytes: Option<f64>) {
        self.particles.set_memory_budget(bytes.map(|bytes| bytes as u64));
    }

    pub fn trim_memory(&mut self) {
        self.particles.trim_memory();
    }
}

impl Engine {
    /// Maps each instance to its number in JavaScript. The map is empty unless it `is_needed`, which in most frames it is not.
    pub(crate) fn numbers_if(&self, is_needed: bool) -> BTreeMap<Instance, u32> {
        self.instances
            .iter()
            .take_while(|_| is_needed)
            .map(|(number, instance)| (instance, number))
            .collect()
    }
}
