//! Live counts, and the GPU's time in each pass.

use egui::{Align, Layout, RichText, Ui};
use indicatif::{DecimalBytes, HumanCount};

use crate::view::preview::{Preview, grid_scale};

fn row(ui: &mut Ui, name: &str, figure: impl ToString) {
    ui.horizontal(|ui| {
        ui.label(name);
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| ui.monospace(figure.to_string()));
    });
}

pub fn show(ui: &mut Ui, preview: &Preview) {
    let title = format!("Particles: {}", HumanCount(preview.stats.counts.live));
    egui::CollapsingHeader::new(title)
        .id_salt("figures")
        .show_unindented(ui, |ui| figures(ui, preview));
    ui.add_space(4.0);
}

fn figures(ui: &mut Ui, preview: &Preview) {
    let (stats, (dispatches, draws, bytes)) = (&preview.stats, preview.usage());
    let milliseconds = |seconds: f32| format!("{:.2} ms", seconds * 1e3);
    (ui.spacing_mut().item_spacing.y, ui.spacing_mut().interact_size.y) = (0.0, 15.0);

    if stats.counts.dropped > 0 {
        row(ui, "Dropped", HumanCount(stats.counts.dropped));
    }
    row(ui, "Dispatches, draws", format!("{dispatches}, {draws}"));
    row(ui, "Buffers", DecimalBytes(bytes));
    row(ui, "Frame", if preview.is_moving() { milliseconds(stats.frame) } else { "paused".into() });
    if preview.grid {
        row(ui, "Grid square", grid_scale(&preview.orbit).0);
    }

    let total =
        stats.passes.iter().map(|pass| pass.time).sum::<std::time::Duration>() + stats.drawing;
    if total.is_zero() {
        ui.weak("This adapter cannot time its passes.");
    } else {
        let title = RichText::new(format!("GPU: {}", milliseconds(total.as_secs_f32())));
        egui::CollapsingHeader::new(title).id_salt("passes").show_unindented(ui, |ui| {
            stats
                .passes
                .iter()
                .for_each(|pass| row(ui, pass.name, milliseconds(pass.time.as_secs_f32())));
            row(ui, "draw", milliseconds(stats.drawing.as_secs_f32()));
        });
    }
    ui.add(egui::Label::new(RichText::new(preview.gpu.adapter.get_info().name).weak()).truncate());
}
