// What a vertex needs beyond its corner: its particle's inputs, the modifiers that move it, and its shadows.

import package::abi::bindings::view_uniform;
import package::generated::{DISPLACED, HAS_NORMALS, HAS_TIME, LIT, MODIFIED, PASSES_INPUTS, PROJECTED, modify_vertex};
import package::render::draw::corner::Corner;
import package::render::draw::decal::add_decal_axes;
import package::render::draw::fragment::Fragment;
import package::render::draw::inputs::{record_footer, record_input};
import package::render::draw::shaded::{begin_shading, shaded};
import package::render::draw::shadows::sunlight_at;

@if(FLAT) fn finish_vertex(out: ptr<function, Fragment>, corner: Corner, record: u32) {}

@if(!FLAT) fn finish_vertex(out: ptr<function, Fragment>, corner: Corner, record: u32) {
    if HAS_TIME {
        out.seconds = bitcast<f32>(record_footer(record).x);
    }
    if PASSES_INPUTS {
        out.inputs_0 = record_input(record, 0u);
        out.inputs_1 = record_input(record, 1u);
        out.inputs_2 = record_input(record, 2u);
        out.inputs_3 = record_input(record, 3u);
        out.inputs_4 = record_input(record, 4u);
        out.inputs_5 = record_input(record, 5u);
    }
    if MODIFIED {
        begin_shading(*out);
        shaded.record = record;
        modify_vertex();
        out.cells.w = shaded.sunlight;
    }
    if DISPLACED {
        out.position = shaded.position;
        out.clip = view_uniform.to_clip * vec4f(shaded.position, 1.0);
    }
    if LIT && !HAS_NORMALS {
        // The point is on the sun's side of the particle, so that the particle's own quad in the shadow map is behind it.
        let inwards = mix(corner.centre, corner.position, 0.5);
        out.cells.w *= sunlight_at(inwards + view_uniform.environment.sun * distance(inwards, corner.centre));
    }
    if PROJECTED {
        add_decal_axes(out, record);
    }
}
