//! Every struct and enum of the model that needs no widget of its own. Tests hold these lists to the format.

use egui::Ui;
use motes::effect::*;

use super::form::{Choice, Edit, Form, choices, pick, records, remembered, sample};

records! {
    Effect = "(version: 1)" { timeline; time_scale, stepping, warm_up, sleeps_after, colour_space }
        [except version, name, templates, emitters, fields]
    Timeline { length, looping, clears }
    WarmUp { seconds, step }
    Template {
        life, speed, size, colour;
        spin, orientation, mass, cell, capacity, carrier_capacity, sharing, order, space, velocity_scale,
        shows_carriers, channels, enabled, distances, freezes
    } [except name, affectors, triggers, renderers]
    Emitter {
        emission, shape, position, aim, angle;
        life, speed, size, colour, spin, orientation, mass, cell, start, duration, pause, starts_on, redraws, limit,
        falloff, rotation, axes, spread, inherit_velocity, follows, emits, carries
    } [except name, template, fields]
    Field { force, strength; position, rotation, anchor, region, falloff, timeline, channels } [except name]
    Falloff { distance, rises }
    Pace { time_scale, step, warm_up }

    Attachment { range }
    Noise { force, size, frequency; delta, octaves, persistence, cells, movement, period }
    Collider { shape, position, restitution, friction; in_world, rotation, hollow, radius }
    SceneCollider { colliders, depth, heights; thickness, restitution, friction, radius }
    Rebound { shape, position, response, bounce; hollow, sized, friction }
    Custom = r#"(code: "affector.wgsl")"# { code, numbers }

    Trigger { when, actions; name, except, enabled, chance, interval, repeat, capacity }
    Spawn { emitter, count; template, at_event, inherit }
    Switch = r#"(part: Emitter(""))"# { part, template, on }

    Billboard {
        material, facing, sheet;
        layer, sorting, axes, stretch, keep_z, accurate_facing, direction, up, origin, spinning, cells, blend_frames,
        cull_each, points
    }
    Trail {
        material, life, width, colour;
        layer, sorting, spacing, nodes, smoothness, lingers, inherit_width, inherit_colour, random_colour, fade, mapping
    }
    Beam { material, knots, deviation, interval; layer, sorting, quads, jumps, transposed }
    Model { mesh, material; layer, sorting, fit, pointing, axes, coloured, light }
    Light { power, range; specular, attenuation, spot, flash_period, flash_length }

    Pass { layers, blend; colour, shader, lit, fogged, alpha_blend, depth_test, depth_write, alpha_test, cull, point }
    Layer = r#"(frames: ["motes:disc"])"# { frames; period, address, border, minify, magnify, mipmaps, combine }
    Blend = "(source: One, target: One)" { source, target, operation }
    Soft { distance; relative, contrast }
    Shader { code, numbers }
    PointSize { size; attenuation, min, max, sprite }
}

choices! {
    Stepping { Standard, Fixed(seconds) = "(0.02)", Variable }
    ColourSpace { Linear, Encoded }
    Clock { Life, Age, System, Random }
    Waveform { Sine, Square }

    Orientation { Random, Angles(angles) = "(0, 0, 0)", Between[from, to] = "((0, 0, 0, 1), (0, 1, 0, 0))" }
    Sharing { InOrder, Proportional }
    StepOrder { Timed, EmitFirst, EmitLast }
    Space { World, WorldUnscaled, Local }

    Emission {
        Rate(amount) = "(50)", Burst(amount) = "(50)", Distance(amount) = "(10)",
        LaggedRate(amount) = "(50)", LaggedBurst(amount) = "(50)", SingleBurst(amount) = "(50)",
    }
    Shape {
        Point,
        Sphere { radius, volume } = "()",
        Hemisphere { radius, volume } = "()",
        Cone { radius, height, volume } = "()",
        Ring { radius, inner_radius, thickness } = "()",
        Rectangle { width, depth, thickness } = "()",
        Box { size } = "(size: (1, 1, 1))",
        Line { end, deviation, walk } = "(end: (1, 0, 0))",
        Mesh { mesh, sampling } = r#"(mesh: "motes:box")"#,
        Vertices { mesh, step, segments } = r#"(mesh: "motes:box")"#,
        Dial { radius, start, step } = "(step: 30)",
        Points { points, in_order } = "(points: [(0, 0, 0)])",
        Supplied,
        RoundedCube { radius } = "()",
        Cylinder,
        Tube { inner } = "(inner: (0.5, 0.5))",
        Shell { inner } = "(inner: (0.5, 0.5, 0.5))",
    }
    Sampling { Area, Triangles, SmallTriangles, Edges, Corners }
    Aim {
        Along { direction, up } = "(direction: (0, 1, 0))",
        Normal, AwayFrom(point) = "(0, -1, 0)", Scatter(angle) = "(min: -30, max: 30)",
    }
    Spread { Cap, Angle, Rim }
    Follow { Instance, Point(point) = "(0, 0, 0)", Parent, Master }
    Cargo {
        Template { name, capacity } = r#"(name: "")"#,
        Affector { name, capacity } = r#"(name: "")"#,
        System { templates, capacity, pace } = "(templates: [])",
    }

    Force {
        Gravity { acceleration } = "()",
        Wind { acceleration, gust } = "(acceleration: (1, 0, 0))",
        Drag { rate } = "(rate: 1)",
        Curl { amplitude, size, flow, influence } = "(amplitude: 2)",
        Attractor { acceleration, exponent, radius } = "(acceleration: 5)",
        Cyclone { speed, swirl, lift } = "(swirl: 1)",
        Rotation { axis, speed } = "(speed: 90)",
        Brownian { amplitude, frequency, walk } = "(amplitude: 0.1)",
        Vectors { size, grid, influence } = "(size: (4, 4, 4), grid: (points: (1, 1, 1), vectors: [(0, 1, 0)]))",
    }
    Influence { Acceleration, Velocity }
    Anchor { World, Position, Instance }
    Region {
        Sphere { radius } = "(radius: 1)",
        Box { size } = "(size: (2, 2, 2))",
        Cylinder { radius, height } = "(radius: 1, height: 2)",
    }

    Affector {
        Colour(gradient) = "(clock: Life, linear: [(0, (1, 1, 1)), (1, (1, 1, 1, 0))])",
        Size(size) = "(clock: Life, linear: [(0, 1), (1, 2)])",
        Rotate { speed, own_speed, angle } = "(speed: (min: -90, max: 90))",
        Flipbook { first, count, playback, random_start } = "(count: 1)",
        Collide(collider) = "()",
        SetColour(gradient) = "(clock: Life, linear: [(0, (1, 1, 1)), (1, (1, 1, 1, 0))])",
        TintBirthColour(gradient) = "(clock: Life, linear: [(0, (1, 1, 1)), (1, (1, 1, 1, 0))])",
        Spin(degrees) = "(clock: Life, linear: [(0, 0), (1, 360)])",
        Frame(cell) = "(0)",
        Recede { width, height, depth } = "()",
        Animate { first, count, cycle, interval, random_start } = "(count: 1)",
        Tumble { axis, speed, own_speed } = "(speed: 90)",
        Grow { rate, strength, birth_factor, shrink } = "(rate: 1)",
        Fade { rate, late } = "(rate: (0, 0, 0, -1))",
        Accelerate { acceleration, strength } = "(acceleration: (0, -9.81, 0))",
        Sway { acceleration, speed } = "(acceleration: (1, 0, 0), speed: (90, 180))",
        Noise(noise) = "()",
        Average { velocity } = "(velocity: (0, 1, 0))",
        Jet { acceleration } = "(acceleration: 1)",
        Jitter { randomness, chance, keep_speed } = "(randomness: 5)",
        Steer { axis, speed, random_sign } = "(axis: (0, 1, 0), speed: 90)",
        Deflect { point, normal, bounce } = "(normal: (0, 1, 0))",
        Thrust { acceleration, stop_at_flip } = "(acceleration: 1)",
        LimitSpeed(speed) = "(5)",
        Gravitate { position, gravity } = "(gravity: 1)",
        Vortex { position, axis, speed } = "(axis: (0, 1, 0), speed: 90)",
        FollowPath { points } = "(points: [(0, 0, 0), (1, 1, 0)])",
        Kick { deviation, interval, moves } = "(deviation: (1, 1, 1), interval: 0.2)",
        Crackle { along, deviation, drift, interval } = "(along: (0, 1, 0), deviation: 0.2, interval: 0.1)",
        Crowd(crowd) = "(Gather())",
        Chain { length, breaks_at } = "(length: 0.5)",
        Align { resize } = "()",
        CollideScene(collider) = "()",
        Wrap { size, offset } = "(size: (10, 10, 10))",
        Rebound(collider) = "()",
        Custom(custom) = r#"(code: "affector.wgsl")"#,
        Named { name, enabled, except, attached, affector } = "(affector: Jet(acceleration: 1))",
    }
    Playback { Life, Seconds(seconds) = "(1)", Still }
    Cycle { Loop, Bounce, Random }
    Shrink { ToZero, Stop }
    Solid { Plane { normal } = "(normal: (0, 1, 0))", Sphere { radius } = "(radius: 1)", Box { size } = "(size: (1, 1, 1))" }
    Response { Bounce, Flow, Pass }
    Crowd {
        Gather { radius, strength } = "()",
        Avoid { radius, strength } = "(radius: 0.5)",
        Match { radius, strength } = "(radius: 1)",
        Bump { scale, range, impact } = "(range: 1)",
    }
    Impact { Elastic(restitution) = "(1)", MeanSpeed, Angled }

    When {
        Death, Birth, Collision, Alive, Full, Step, Empty,
        Any { birth, death, collision } = "(death: true)",
        Position { x, y, z } = "(y: Below(0))",
        Count(test) = "(Above(10))", Age(test) = "(Above(1))", Speed(test) = "(Above(1))",
        During(test) = "(Above(1))", Time(test) = "(Above(1))",
    }
    Test { Above(number) = "(1)", Below(number) = "(1)", At(number) = "(1)" }
    Repeat { Always, OnceEach, Once }
    Action {
        Notify, Expire, Freeze, Stop,
        Spawn(spawn) = "()", Switch(switch) = r#"(part: Emitter(""))"#, Apply(affector) = r#"("")"#,
        ScaleLife(factor) = "(0.5)", ScaleSpeed(factor) = "(0.5)",
    }
    Inherited { Position, Normal, Velocity, ScaledVelocity, Life, Mass, Orientation, Cell, Colour, Width, Height, Depth }
    Part { Emitter(name) = r#"("")"#, Affector(name) = r#"("")"#, Trigger(name) = r#"("")"#, Template(name) = r#"("")"# }

    Renderer { Billboard(own) = "()", Trail(own) = "()", Beam(own) = "()", Model(own) = "()", Light(own) = "()" }
    Sorting { None, Depth, Distance }
    Facing { Camera, Motion, Upright, Leaf, AlongDirection, AlongVelocity, AlongOrientation, AcrossDirection, AcrossVelocity }
    Axes { World, Local }
    Spinning { Quad, Texture }
    Mapping { Stretch, Tile(length) = "(1)", Across }
    Fit { Scale, Bounds, Width }
    Pointing { Orientation, Forwards, Backwards }

    Blending { Add, Alpha, Premultiplied, Cutout }
    BlendFactor {
        Zero, One, SourceColour, OneMinusSourceColour, SourceAlpha, OneMinusSourceAlpha,
        TargetColour, OneMinusTargetColour, TargetAlpha, OneMinusTargetAlpha,
    }
    BlendOperation { Add, Subtract, ReverseSubtract, Min, Max }
    Compare { Never, Less, Equal, LessEqual, Greater, NotEqual, GreaterEqual, Always }
    Cull { None, Back, Front }
    Address { Wrap, Clamp, Mirror, Border }
    Filter { Linear, Nearest }
    Combine { Modulate, Replace, Add, AlphaBlend }
}
