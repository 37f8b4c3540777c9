//! The calls that a host program would make: parameters, bursts, stopping and replaying.

use egui::{DragValue, Ui};
use motes::effect::ParameterValue;
use motes::{Burst, Error};

use crate::view::editing::{List, PartIndex, parts};
use crate::view::inspector::{self, Textures};
use crate::view::preview::Preview;

pub struct HostPanel {
    burst_count: u32,
}

impl Default for HostPanel {
    fn default() -> Self {
        Self { burst_count: 50 }
    }
}

impl HostPanel {
    pub fn show(
        &mut self,
        ui: &mut Ui,
        preview: &mut Preview,
        selected: Option<PartIndex>,
        textures: &Textures,
    ) -> Result<(), Error> {
        let Preview { player, effect, .. } = preview;
        let template =
            selected.and_then(parts::template_of).and_then(|at| effect.templates.get(at));
        let emitter = match selected {
            Some((List::Emitters, at)) => at,
            _ => effect
                .emitters
                .iter()
                .position(|emitter| {
                    template.is_some_and(|template| template.name == emitter.template)
                })
                .unwrap_or(0),
        };
        let row = ui.horizontal_wrapped(|ui| {
            ui.spacing_mut().item_spacing.x = 4.0;
            let burst = ui
                .button("Burst")
                .on_hover_text("Emit this many now, from the selected emitter")
                .clicked();
            ui.add(DragValue::new(&mut self.burst_count).range(1..=100_000));
            let stop = ui
                .button("Stop")
                .on_hover_text("End the emission, and let the particles live on")
                .clicked();
            [
                burst,
                stop,
                ui.button("Replay")
                    .on_hover_text("Start the emitters again, and keep the particles")
                    .clicked(),
            ]
        });
        match row.inner {
            [true, ..] => player.call(|particles, instance| {
                particles.burst(instance, emitter, Burst::new(self.burst_count))
            })?,
            [_, true, _] => player.call(|particles, instance| particles.stop(instance))?,
            [.., true] => player.call(|particles, instance| particles.replay(instance))?,
            _ => {}
        }

        let Some(id) = player.effect else { return Ok(()) };
        let mut defaults: Vec<_> = effect
            .parameters
            .iter()
            .map(|declared| (declared.name.clone(), declared.default))
            .collect();
        let undeclared = player
            .particles
            .parameters(id)?
            .filter(|(name, _)| effect.parameters.iter().all(|declared| declared.name != *name));
        defaults.extend(
            undeclared.map(|(name, default)| (name.to_owned(), ParameterValue::Number(default))),
        );
        for (name, default) in &defaults {
            let before = player.parameters.get(name).copied().unwrap_or(*default);
            let mut value = before;
            inspector::parameter(ui, name, &mut value, effect, textures);
            if value != before {
                player.parameters.insert(name.clone(), value);
            }
        }
        let is_changed = defaults.iter().any(|(name, default)| {
            player.parameters.get(name).is_some_and(|value| value != default)
        });
        if is_changed && ui.button("Back to the defaults").clicked() {
            player.reset_parameters(defaults);
        }
        Ok(())
    }
}
