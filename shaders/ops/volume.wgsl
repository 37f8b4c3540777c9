// Samples distance fields and vector fields. Twin: src/ops/volume.rs, which lays out their rows.
//
// Distances decide contacts, so they are blended exactly, and not by a sampler.

import package::abi::bindings::{grids, host_volume_0, host_volume_1, host_volume_2, host_volume_3};
import package::generated::HOST_VOLUMES;
import package::math::exact::{mad, mad3, magnitude, no_fma, no_fma3, reciprocal};
import package::math::vector::cube_corner;

struct Volume {
    // The least corner of the box.
    low: vec3f,
    // The row of the first sample.
    first: u32,
    // Cells per unit.
    density: vec3f,
    // One more than the slot of the host's texture, or 0.
    host: u32,
    cells: vec3u,
    // The shortest side of a cell.
    cell_size: f32,
}

fn host_volume_size(host: u32) -> vec3u {
    switch host {
        case 1u: { return textureDimensions(host_volume_0); }
        case 2u: { return textureDimensions(host_volume_1); }
        case 3u: { return textureDimensions(host_volume_2); }
        default: { return textureDimensions(host_volume_3); }
    }
}

fn host_texel(host: u32, cell: vec3u) -> vec3f {
    switch host {
        case 1u: { return textureLoad(host_volume_0, cell, 0).xyz; }
        case 2u: { return textureLoad(host_volume_1, cell, 0).xyz; }
        case 3u: { return textureLoad(host_volume_2, cell, 0).xyz; }
        default: { return textureLoad(host_volume_3, cell, 0).xyz; }
    }
}

fn greatest_component(v: vec3f) -> f32 {
    return max(v.x, max(v.y, v.z));
}

fn load_volume(first: u32) -> Volume {
    var volume = Volume(grids[first].xyz, first + 3u, grids[first + 1u].xyz, u32(grids[first].w), vec3u(grids[first + 2u].xyz), 0.0);
    if HOST_VOLUMES && volume.host != 0u {
        volume.cells = host_volume_size(volume.host);
        volume.density = vec3f(greatest_component(vec3f(volume.cells)));
        volume.low = no_fma3(vec3f(volume.cells) * (-0.5 * reciprocal(volume.density.x)));
    }
    volume.cell_size = reciprocal(greatest_component(volume.density));
    return volume;
}

fn volume_half_size(volume: Volume) -> vec3f {
    return vec3f(volume.cells) * 0.5 / volume.density;
}

fn cell_index(volume: Volume, cell: vec3u) -> u32 {
    return cell.x + volume.cells.x * (cell.y + volume.cells.y * cell.z);
}

fn cell_distance(volume: Volume, cell: vec3u) -> f32 {
    if HOST_VOLUMES && volume.host != 0u {
        // A texture that is not set has one texel, and no surface.
        return select(host_texel(volume.host, cell).x, 1e6, all(volume.cells == vec3u(1u)));
    }
    let index = cell_index(volume, cell);
    return grids[volume.first + index / 4u][index % 4u];
}

fn cell_vector(volume: Volume, cell: vec3u) -> vec3f {
    if HOST_VOLUMES && volume.host != 0u {
        return host_texel(volume.host, cell);
    }
    return grids[volume.first + cell_index(volume, cell)].xyz;
}

// A point in cells, from the first cell's centre.
fn place_in_cells(volume: Volume, point: vec3f) -> vec3f {
    return no_fma3(no_fma3(no_fma3(point - volume.low) * volume.density) - 0.5);
}

// One of the eight cells that a sample is blended from.
struct BlendedCell {
    cell: vec3u,
    weight: f32,
}

// `inside` is a place that lies between the outermost cells' centres.
fn blended_cell(volume: Volume, inside: vec3f, index: u32) -> BlendedCell {
    let t = no_fma3(inside - floor(inside));
    let w = select(no_fma3(1.0 - t), t, cube_corner(index) == vec3u(1u));
    return BlendedCell(min(vec3u(inside) + cube_corner(index), volume.cells - 1u), no_fma(no_fma(w.x * w.y) * w.z));
}

fn volume_vector(volume: Volume, point: vec3f) -> vec3f {
    let inside = clamp(place_in_cells(volume, point), vec3f(0.0), vec3f(volume.cells - 1u));
    var sum = vec3f(0.0);
    for (var index = 0u; index < 8u; index++) {
        let term = blended_cell(volume, inside, index);
        sum += cell_vector(volume, term.cell) * term.weight;
    }
    return sum;
}

// Beyond the box, the way to the box is added. That is at most √2 times the true distance.
fn volume_distance(volume: Volume, point: vec3f) -> f32 {
    let place = place_in_cells(volume, point);
    let inside = clamp(place, vec3f(0.0), vec3f(volume.cells - 1u));
    var sum = no_fma(magnitude(no_fma3(place - inside)) * volume.cell_size);
    for (var index = 0u; index < 8u; index++) {
        let term = blended_cell(volume, inside, index);
        sum = mad(cell_distance(volume, term.cell), term.weight, sum);
    }
    return sum;
}

// The unit direction in which the distance grows. It shrinks to zero midway between two surfaces, where it has no meaning.
fn volume_normal(volume: Volume, point: vec3f) -> vec3f {
    var rise = vec3f(0.0);
    for (var nth = 0u; nth < 6u; nth++) {
        let way = select(vec3f(0.0), vec3f(select(1.0, -1.0, nth % 2u == 1u)), vec3u(0u, 1u, 2u) == vec3u(nth / 2u));
        rise = mad3(way, volume_distance(volume, mad3(way, 0.5 * volume.cell_size, point)), rise);
    }
    let gradient = no_fma3(rise * greatest_component(volume.density));
    return no_fma3(gradient * reciprocal(max(magnitude(gradient), 0.25)));
}
