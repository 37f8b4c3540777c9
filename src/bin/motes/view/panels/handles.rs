//! The handles in the picture that move, turn and size the selected part.

use std::f32::consts::TAU;

use egui::{Color32, CursorIcon, Pos2, Rect, Sense, Stroke, Ui, Vec2};
use motes::Effect;
use motes::glam::{Mat4, Quat, Vec3};

use super::gizmos::Gizmos;
use crate::view::editing::Document;
use crate::view::editing::poses::{self, PoseChange};
use crate::view::preview::Preview;

const COLOURS: [Color32; 3] = [
    Color32::from_rgb(240, 90, 90),
    Color32::from_rgb(120, 220, 100),
    Color32::from_rgb(90, 150, 255),
];
/// A handle's length, as a share of the camera's distance.
const LENGTH: f32 = 0.12;
/// How near the pointer must be to a handle, in points.
const REACH: f32 = 7.0;
const RING_PIECES: u8 = 48;

#[derive(Clone, Copy, Default, PartialEq)]
pub enum HandleMode {
    #[default]
    Move,
    Turn,
    Size,
}

#[derive(Default)]
pub struct Handles {
    pub mode: HandleMode,
    drag: Option<Drag>,
}

/// A drag is applied whole to the effect as it was at its start, so that rounding does not add up.
struct Drag {
    axis: usize,
    effect: Effect,
    /// The effect as the drag last left it. If the document has another, a reload has overtaken the drag.
    result: Effect,
}

impl Handles {
    pub fn show(
        &mut self,
        ui: &Ui,
        gizmos: &Gizmos,
        document: &mut Document,
        preview: &Preview,
    ) -> Option<()> {
        self.drag.take_if(|drag| {
            drag.result != document.effect || !ui.input(|input| input.pointer.primary_down())
        });
        let part = document.selection()?;
        let now = poses::pose(&document.effect, part)?;
        let pose = self.drag.as_ref().map_or(Some(now), |drag| poses::pose(&drag.effect, part))?;
        let mode = if pose.rotation.is_some() { self.mode } else { HandleMode::Move };
        let instance = preview.player.transform(0);
        let space = Mat4::from_scale_rotation_translation(
            instance.scale,
            instance.rotation.normalize(),
            instance.translation,
        );
        let space = if pose.in_world { Mat4::IDENTITY } else { space };
        let (gizmos, eye) =
            (gizmos.within(space), space.inverse().transform_point3(preview.orbit.eye()));
        let length = eye.distance(pose.position) * LENGTH;
        let turn = pose.rotation.filter(|_| mode == HandleMode::Size).unwrap_or(Quat::IDENTITY);
        let axes = Vec3::AXES.map(|axis| turn * axis * length);

        let line = |axis: usize| -> Option<Vec<Pos2>> {
            let on_ring = |nth: u8| {
                Quat::from_axis_angle(
                    Vec3::AXES[axis],
                    f32::from(nth) / f32::from(RING_PIECES) * TAU,
                ) * axes[(axis + 1) % 3]
            };
            let offsets = match mode {
                HandleMode::Turn => (0..=RING_PIECES).map(on_ring).collect(),
                _ => vec![axes[axis] * 0.2, axes[axis]],
            };
            offsets.into_iter().map(|offset| gizmos.project(now.position + offset)).collect()
        };
        let lines = [line(0)?, line(1)?, line(2)?];
        // A drag is only known to be one after the pointer has left the handle, so the press decides.
        let (pointer, pressed) =
            ui.input(|input| (input.pointer.hover_pos(), input.pointer.press_origin()));
        let nearest =
            pressed.or(pointer).filter(|at| ui.clip_rect().contains(*at)).and_then(|at| {
                let distances = lines.iter().map(|line| distance_to(line, at)).enumerate();
                distances
                    .filter(|(_, distance)| *distance < REACH)
                    .min_by(|a, b| a.1.total_cmp(&b.1))
                    .map(|(axis, _)| axis)
            });
        let active = self.drag.as_ref().map(|drag| drag.axis).or(nearest);
        for (axis, line) in lines.into_iter().enumerate() {
            paint(
                ui,
                line,
                mode,
                if active == Some(axis) { Color32::WHITE } else { COLOURS[axis] },
            );
        }

        let (axis, pointer) = (active?, pointer?);
        let grip = Rect::from_center_size(pressed.unwrap_or(pointer), Vec2::splat(2.0 * REACH));
        ui.interact(grip, ui.scope_id().with("handle"), Sense::drag())
            .on_hover_cursor(CursorIcon::Grab)
            .dragged()
            .then_some(())?;
        let (pressed, centre) = (pressed?, gizmos.project(pose.position)?);
        let on_screen = gizmos.project(pose.position + axes[axis])? - centre;
        let lengths = (pointer - pressed).dot(on_screen) / on_screen.length_sq().max(100.0);
        let change = match mode {
            HandleMode::Move => PoseChange::Move(axes[axis] * lengths),
            HandleMode::Size => PoseChange::Size(Vec3::ONE + Vec3::AXES[axis] * lengths.max(-0.95)),
            HandleMode::Turn => {
                // The screen's y runs down, so its angles are clockwise.
                let anticlockwise = (pressed - centre).angle() - (pointer - centre).angle();
                PoseChange::Turn(Quat::from_axis_angle(
                    Vec3::AXES[axis],
                    anticlockwise * (eye - pose.position)[axis].signum(),
                ))
            }
        };
        let effect = self.drag.take().map_or_else(|| document.effect.clone(), |drag| drag.effect);
        document.effect.clone_from(&effect);
        poses::change(&mut document.effect, part, change);
        self.drag = Some(Drag { axis, effect, result: document.effect.clone() });
        Some(())
    }
}

fn distance_to(line: &[Pos2], point: Pos2) -> f32 {
    let to_piece = |ends: &[Pos2]| {
        let along = ends[1] - ends[0];
        point.distance(
            ends[0]
                + along
                    * ((point - ends[0]).dot(along) / along.length_sq().max(1e-6)).clamp(0.0, 1.0),
        )
    };
    line.windows(2).map(to_piece).fold(f32::INFINITY, f32::min)
}

fn paint(ui: &Ui, line: Vec<Pos2>, mode: HandleMode, colour: Color32) {
    let (painter, tip, along) = (ui.painter(), line[1], (line[1] - line[0]).normalized());
    painter.line(line.clone(), Stroke::new(4.0, Color32::from_black_alpha(140)));
    painter.line(line, Stroke::new(2.0, colour));
    match mode {
        HandleMode::Move => {
            let corners = vec![
                tip + along * 7.0,
                tip - along * 4.0 + along.rot90() * 4.5,
                tip - along * 4.0 - along.rot90() * 4.5,
            ];
            painter.add(egui::Shape::convex_polygon(corners, colour, Stroke::NONE));
        }
        HandleMode::Size => {
            _ = painter.rect_filled(Rect::from_center_size(tip, Vec2::splat(9.0)), 0.0, colour)
        }
        HandleMode::Turn => {}
    }
}
