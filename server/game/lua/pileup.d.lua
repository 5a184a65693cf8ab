---@meta
-- What a Pileup script can use, for editors that read the Lua Language Server's annotations. Put it
-- in the script's folder. Metres, seconds and radians throughout; +Y is up, and heading 0 faces +Z.

---@alias Player integer Counts up from 1, and is not reused while the server runs.
---@alias Team integer Counts up from 1 in each round.
---@alias Car integer
---@alias Prop integer
---@alias Joint integer
---@alias Body Car|Prop
---@alias Timer integer
---@alias Colour string As "#ff8800".
---@alias Phase "waiting"|"countdown"|"running"|"results"
---@alias Role "player"|"moderator"|"admin"
---@alias Quat { x: number, y: number, z: number, w: number }
---@alias Filter { self: integer?, target: integer? }
---@alias Spawn { position: Vec, heading: number? }
---@alias Controls { throttle: number?, steer: number?, brake: number?, handbrake: boolean? }
---@alias Input { throttle: number, steer: number, brake: number, handbrake: boolean, buttons: integer, aim: Vec }
---@alias Motion { position: Vec, velocity: Vec, forward: Vec, up: Vec }
---@alias Contact { a: Body, b: Body?, position: Vec, normal: Vec, speed: number, speed_a: number, impulse: number }
---@alias Trigger { name: string, position: Vec, size: Vec }
---@alias Lap { seconds: number, ended_s: number }
---@alias Message { name: string, data: string? }
---@alias Field { name: string, value: string|number|nil }
---@alias PlayerInfo { id: Player, name: string, colour: Colour, car: string, role: Role, autopilot: boolean, watching: boolean, team: Team? }
---@alias Standing { player: Player, place: integer, laps: integer, score: integer, last_lap_s: number, best_lap_s: number, finish_s: number, finished: boolean, out: boolean, dnf: boolean, name: string } `name` is set once the player has left.
---@alias TeamInfo { id: Team, name: string, colour: Colour, score: integer, place: integer }
---@alias Round { mode: string, number: integer, phase: Phase, phase_start_tick: integer, phase_end_tick: integer, laps: integer, title: string }
---@alias Rules { cars: integer, seats: integer, laps: integer, countdown_s: number, results_s: number, finish_s: number, round_s: number, grid: string, damage: number }
---@alias Plan { title: string?, level: string?, mode: string?, laps: integer?, seats: integer?, round_s: number?, damage: number?, idle_s: number?, grid: string?, contact: boolean?, cars: string[]? }
---@alias ScoreTable { name: string, title: string?, columns: string[]?, rows: (string|number)[][]?, own_row: integer?, seconds: number? }
---@alias Spec table<string, any> The keys of a level file's [spec.NAME], with `name`, `title` and `size`.
---@alias Shape { type: "box"|"sphere"|"capsule"|"hull"|nil, size: Vec?, radius: number?, length: number?, hull: Vec[]?, position: Vec?, rotation: Quat? }
---@alias PropState { position: Vec, rotation: Quat?, velocity: Vec?, spin: Vec? }
---@alias PropDef { shapes: Shape[], name: string?, motion: "moving"|"fixed"|"kinematic"|nil, position: Vec?, rotation: Quat?, velocity: Vec?, spin: Vec?, mass: number?, friction: number?, restitution: number?, damping: number?, filter: Filter? }
---@alias Motor { speed: number, max_force: number }
---@alias JointDef { type: string, anchor: Vec, name: string?, axis: Vec?, limits: { lower: number, upper: number }?, swing: number?, motor: Motor?, spring: { frequency: number?, damping: number?, target: number? }?, break_force: number?, break_torque: number?, collide: boolean?, anchor_b: Vec?, length: number? }

---@class Policy What the round does by itself.
---@field resets? "free"|"earned"|"none" Repaired, to the nearest good spot; only to where the car has been; or never.
---@field style? "race"|"ram"|"idle" Of autopilots that are placed from now on.
---@field ghost_joiners? boolean A car that joins a round under way passes through others at first.
---@field time_laps? boolean Needed for `lap_ended` and `checkpoint_passed`.
---@field laps? integer The number that clients show as the goal.
---@field change_cars? boolean Players may swap cars now.
---@field fill_seats? boolean While a person competes, autopilots make up the field to `seats`.
---@field live_ranks? boolean Off, places are sorted only when a standing changes.
---@field hold_start? boolean A built-in mode stays in its waiting phase.
---@field keep_rows? boolean One who leaves, or goes to watch, keeps a place in the result.

---@class Marker Shown in the world and on the minimap.
---@field name string It replaces the last marker of this name.
---@field position? Vec
---@field body? Body It follows this instead, and goes when this does.
---@field radius? number Makes it a zone, which calls `zone_crossed`.
---@field colour? Colour
---@field label? string

---@class Boost A steady push that the driver's client predicts.
---@field name? string It replaces the car's last boost of this name.
---@field acceleration Vec In m/s², in the car's frame: +Z is forward, +Y up and +X left.
---@field world_axes? boolean Along the world's axes instead.
---@field buttons? integer It acts only while one of these is held.
---@field seconds? number Unset: until `end_boost`.
---@field delay_s? number 0.5 unless set. With less, the car jumps on its driver's screen.

---@class Cargo Drawn on a car. It has no mass.
---@field name? string
---@field size? Vec
---@field offset? Vec From the car's centre, in its frame.
---@field round? boolean
---@field colour? Colour

---@class Vec
---@field x number
---@field y number
---@field z number
---@operator add(Vec): Vec
---@operator sub(Vec): Vec
---@operator mul(number): Vec
---@operator div(number): Vec
---@operator unm: Vec
---@field dot fun(self: Vec, other: Vec): number
---@field cross fun(self: Vec, other: Vec): Vec
---@field length fun(self: Vec): number
---@field unit fun(self: Vec): Vec
---@field heading fun(self: Vec): number

---@type fun(x: number?, y: number?, z: number?): Vec
vec = nil

---The first of the 24 bits of `buttons` that are free for games. The stock client calls it Boost.
BOOST_BUTTON = 256

---`x ^ y`, with the same result on every machine.
---@type fun(x: number, y: number): number
math.pow = nil

---@class Match The round being played.
---@field rules fun(self: Match): Rules The host's settings.
---@field seconds fun(self: Match): number Since the round began.
---@field tick fun(self: Match): integer
---@field round fun(self: Match): Round
---@field set_phase fun(self: Match, phase: Phase, seconds: number?) With no seconds, it lasts until another is set.
---@field end_phase_in fun(self: Match, seconds: number)
---@field finish fun(self: Match) Shows and stores the results.
---@field abandon fun(self: Match) Ends the round with no result.
---@field plan fun(self: Match): Plan How this round differs from the host's settings.
---@field plan_next fun(self: Match, plan: Plan) What follows this round. `level` is the name of one in the rotation.
---@field policy fun(self: Match): Policy
---@field set_policy fun(self: Match, changes: Policy)
---@field allow_shooting fun(self: Match, allowed: boolean)
---@field after fun(self: Match, seconds: number, callback: fun(match: Match)): Timer
---@field every fun(self: Match, seconds: number, callback: fun(match: Match)): Timer
---@field cancel_timer fun(self: Match, timer: Timer)
---@field stored fun(self: Match, key: string): string? A value that lasts through rounds and restarts.
---@field store fun(self: Match, key: string, value: string|number|nil)
---@field players fun(self: Match): Player[] Those who watch included.
---@field has_player fun(self: Match, player: Player?): boolean
---@field player fun(self: Match, player: Player): PlayerInfo
---@field key fun(self: Match, player: Player): string The same at each visit. Empty for an autopilot.
---@field fills_seat fun(self: Match, player: Player): boolean
---@field input fun(self: Match, player: Player): Input
---@field car fun(self: Match, player: Player): Car? Nil while the player watches.
---@field owner fun(self: Match, body: Body?): Player?
---@field spawn fun(self: Match, player: Player, where: Spawn?) Gives a car, or moves it, to the nearest free spot.
---@field watch fun(self: Match, player: Player) Takes the car away.
---@field hold fun(self: Match, player: Player, held: boolean) Keeps the car on its brakes.
---@field set_colour fun(self: Match, player: Player, colour: Colour)
---@field chase fun(self: Match, player: Player, target: Vec?) Steers an autopilot. People are left alone.
---@field kick fun(self: Match, player: Player, reason: string)
---@field redirect fun(self: Match, player: Player, address: string)
---@field competes fun(self: Match, player: Player): boolean From the first `spawn` until `withdraw`.
---@field standing fun(self: Match, player: Player): Standing
---@field standings fun(self: Match): Standing[] By place. Some may have left.
---@field add_score fun(self: Match, player: Player, points: integer)
---@field set_finished fun(self: Match, player: Player, finish_s: number)
---@field set_out fun(self: Match, player: Player, finish_s: number)
---@field set_dnf fun(self: Match, player: Player, finish_s: number) Quit, or ran out of time.
---@field withdraw fun(self: Match, player: Player) Takes the car and the row away.
---@field course fun(self: Match): { checkpoints: integer, closed: boolean, length: number }
---@field progress fun(self: Match, player: Player): number Checkpoints passed, and a share of the next.
---@field add_team fun(self: Match, name: string, colour: Colour): Team
---@field teams fun(self: Match): TeamInfo[] By id.
---@field set_team fun(self: Match, player: Player, team: Team?)
---@field smallest_team fun(self: Match): Team?
---@field add_team_score fun(self: Match, team: Team, points: integer)
---@field set_ghost fun(self: Match, car: Car, ghost: boolean)
---@field override_controls fun(self: Match, car: Car, controls: Controls?) Each one given replaces the driver's.
---@field boost fun(self: Match, car: Car, boost: Boost)
---@field end_boost fun(self: Match, car: Car, name: string, delay_s: number?)
---@field carry fun(self: Match, car: Car, cargo: Cargo)
---@field drop fun(self: Match, car: Car, name: string)
---@field clear_effects fun(self: Match, car: Car) Takes away its override, boosts and cargo.
---@field say fun(self: Match, text: string, to: Player?)
---@field say_to_team fun(self: Match, text: string, team: Team)
---@field show fun(self: Match, text: { slot: string, text: string?, seconds: number? }, to: Player?) The slot "banner" is drawn large.
---@field show_table fun(self: Match, table: ScoreTable, to: Player?) A page beside the scoreboard, which opens by itself for `seconds`.
---@field send fun(self: Match, message: Message, to: Player?)
---@field set_field fun(self: Match, body: Body, field: Field) No value removes it.
---@field set_team_field fun(self: Match, body: Body, field: Field, team: Team)
---@field set_marker fun(self: Match, marker: Marker, team: Team?)
---@field remove_marker fun(self: Match, name: string, team: Team?)
---@field ask fun(self: Match, player: Player, question: string, options: string[], callback: fun(match: Match, player: Player, option: integer))
---@field add_command fun(self: Match, usage: string, least_role: Role, callback: fun(match: Match, player: Player?, words: string))
---@field level_name fun(self: Match): string
---@field spawns fun(self: Match): Spawn[] The level's first 256.
---@field checkpoints fun(self: Match): { position: Vec, heading: number, width: number }[] The level's own.
---@field find_trigger fun(self: Match, name: string): Trigger?
---@field off_the_world fun(self: Match, position: Vec): boolean
---@field cast_ray fun(self: Match, from: Vec, direction: Vec, max_distance: number): { body: Body?, distance: number, position: Vec, normal: Vec }?
---@field exists fun(self: Match, body: Body?): boolean
---@field is_car fun(self: Match, body: Body?): boolean
---@field position fun(self: Match, body: Body): Vec
---@field motion fun(self: Match, body: Body): Motion
---@field apply_impulse fun(self: Match, body: Body, impulse: Vec) In N s. Clients do not predict it.
---@field set_filter fun(self: Match, body: Body, filter: Filter)
---@field add_prop fun(self: Match, def: PropDef, colour: Colour?): Prop
---@field remove_prop fun(self: Match, prop: Prop)
---@field find_prop fun(self: Match, name: string): Prop?
---@field place_prop fun(self: Match, prop: Prop, state: PropState)
---@field add_car fun(self: Match, def: { position: Vec, heading: number?, name: string?, velocity: Vec?, filter: Filter? }, spec: string?): Car One that no player owns.
---@field remove_car fun(self: Match, car: Car)
---@field find_car fun(self: Match, name: string): Car?
---@field cars_near fun(self: Match, centre: Vec, radius: number): Car[]
---@field set_controls fun(self: Match, car: Car, controls: Controls) For a car that no player owns.
---@field damage fun(self: Match, car: Car): number 0 to 1.
---@field set_damage fun(self: Match, car: Car, damage: number) 0 to 1, as even dents.
---@field repair fun(self: Match, car: Car)
---@field spec fun(self: Match, name: string): Spec
---@field car_spec fun(self: Match, car: Car): Spec
---@field set_car_spec fun(self: Match, car: Car, spec: string|Spec) For this car alone: the name of a spec, or changes to its own.
---@field set_spec fun(self: Match, name: string, changes: Spec) For every car of that spec.
---@field add_spec fun(self: Match, spec: Spec)
---@field add_joint fun(self: Match, def: JointDef, a: Body?, b: Body): Joint With no `a`, to the world.
---@field find_joint fun(self: Match, name: string): Joint?
---@field cut_joint fun(self: Match, joint: Joint)
---@field restore_joint fun(self: Match, joint: Joint)
---@field set_motor fun(self: Match, joint: Joint, motor: Motor?)

-- The functions that a script may define. docs/modes.md says when each is called.

---@type fun(match: Match)?
start = nil
---@type fun(match: Match, player: Player)?
arrive = nil
---@type fun(match: Match, player: Player)?
join = nil
---@type fun(match: Match, player: Player)?
leave = nil
---@type fun(match: Match)?
before_step = nil
---@type fun(match: Match)?
tick = nil
---@type fun(match: Match, phase: Phase)?
phase_began = nil
---@type fun(match: Match, hit: Contact)?
contact = nil
---@type fun(match: Match, joint: Joint, broken: boolean)?
joint = nil
---@type fun(match: Match, trigger: Trigger, on: boolean)?
trigger = nil
---@type fun(match: Match, name: string, car: Car, inside: boolean)?
zone_crossed = nil
---@type fun(match: Match, player: Player, index: integer)?
checkpoint_passed = nil
---@type fun(match: Match, player: Player, lap: Lap)?
lap_ended = nil
---@type fun(match: Match, from: Player, message: Message)?
message = nil
---@type (fun(match: Match, from: Player, text: string): boolean?)?
allow_chat = nil
---@type (fun(match: Match, player: Player, proposed: Spawn): Spawn|false|nil)?
place_reset = nil
---@type (fun(match: Match, player: Player): number|number[])?
rank_key = nil
