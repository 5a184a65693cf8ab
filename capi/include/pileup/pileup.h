/* Pileup for any language: a client, and a world to step. C99; link with -lpileup.
 * docs/c.md has the rules. In short:
 *
 * - A call that can fail returns a pileup_status, and pileup_error_message() then says why.
 * - One thread uses a handle at a time. Each pileup_*_free() takes NULL.
 * - Text is UTF-8. Units are SI, and space is right-handed with +Y up. Heading 0 faces +Z.
 * - What a call points you at belongs to its handle, and lasts until that call is made on that
 *   handle again, or until the handle is freed.
 * - These structs and functions never change. A later release only adds others. */
#ifndef PILEUP_PILEUP_H
#define PILEUP_PILEUP_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef int32_t pileup_status;
enum {
  PILEUP_OK = 0,
  PILEUP_EMPTY = 1,      /* No error, but nothing to give: no line, no hit, no level yet. */
  PILEUP_BAD_INPUT = -1, /* A null pointer, a stale body, a value out of range or a bad file. */
  PILEUP_NO_MEMORY = -2,
  PILEUP_SYSTEM_ERROR = -3
};

/* One line, about this thread's last call that returned less than 0. */
const char* pileup_error_message(void);
/* "major.minor.patch". */
const char* pileup_version(void);
/* The library's few lines of log go to standard output until you call this. */
pileup_status pileup_log_to_standard_error(void);

typedef struct pileup_level pileup_level;
typedef struct pileup_client pileup_client;
typedef struct pileup_world pileup_world;
typedef struct pileup_saved_world pileup_saved_world;

/* Names a car or a prop, and no other after it has gone. 0 is none, or the ground. */
typedef uint64_t pileup_body;
/* 0xRRGGBB. */
typedef uint32_t pileup_colour;

typedef struct pileup_vec3 {
  float x, y, z;
} pileup_vec3;
typedef struct pileup_position {
  double x, y, z;
} pileup_position;
typedef struct pileup_quat {
  float x, y, z, w;
} pileup_quat;

typedef struct pileup_controls {
  float throttle; /* -1 (reverse) to 1. */
  float steer;    /* -1 to 1, which is full right. */
  float brake;    /* 0 to 1. */
  bool handbrake;
} pileup_controls;

/* Levels */

typedef struct pileup_triangle {
  uint32_t vertices[3];
  uint32_t material;
} pileup_triangle;

typedef struct pileup_material {
  const char* name;
  pileup_colour colour;
  float grip;
  bool collides;
} pileup_material;

typedef struct pileup_route_point {
  pileup_position position;
  float left, right; /* Metres of road on each side. */
} pileup_route_point;

typedef struct pileup_spawn {
  pileup_position position; /* On the ground. */
  float heading;
} pileup_spawn;

typedef struct pileup_level_info {
  const char* name;
  const pileup_position* vertices;
  size_t vertex_count;
  const pileup_triangle* triangles;
  size_t triangle_count;
  const pileup_material* materials;
  size_t material_count;
  const pileup_route_point* route; /* The line that a lap follows. */
  size_t route_count;
  const pileup_spawn* spawns;
  size_t spawn_count;
  bool route_closed;
} pileup_level_info;

/* `name` is a built-in level's, or the path of any file that the server takes as a level. */
pileup_status pileup_level_load(const char* name, pileup_level** level);
/* Reads `size` bytes as if they were the file `name`. It opens no file. */
pileup_status pileup_level_parse(const char* name, const void* content, size_t size,
                                 pileup_level** level);
/* All that `info` points at lasts as long as the level. */
pileup_status pileup_level_get_info(const pileup_level* level, pileup_level_info* info);
void pileup_level_free(pileup_level* level);

/* Scenes: what to draw at one instant */

typedef struct pileup_cargo {
  const char* name;
  pileup_vec3 size, offset; /* In the car's frame: +X is left, +Y up and +Z forward. */
  pileup_colour colour;
  bool round;
} pileup_cargo;

typedef struct pileup_car {
  pileup_body id;
  const char* spec;
  pileup_position position; /* The centre of mass. */
  pileup_quat rotation;
  pileup_vec3 velocity;
  /* From `position`, along the world's axes. Index bit 0 is right, bit 1 rear and bit 2 top. */
  pileup_vec3 points[8];
  pileup_controls controls;
  float damage;    /* 0 to 1. */
  uint32_t owner;  /* A player, or 0. */
  uint32_t resets; /* Changes when the car jumps. */
  bool ghost;
  const pileup_cargo* cargo;
  size_t cargo_count;
} pileup_car;

enum { PILEUP_BOX, PILEUP_SPHERE, PILEUP_CAPSULE, PILEUP_HULL };

typedef struct pileup_shape {
  int32_t type;
  pileup_vec3 size;     /* Of a box. */
  float radius, length; /* Of a sphere, or of a capsule along its Y. */
  pileup_vec3 position; /* In the prop's frame, as is `rotation`. */
  pileup_quat rotation;
  const pileup_vec3* hull;
  size_t hull_count;
} pileup_shape;

typedef struct pileup_prop {
  pileup_body id;
  const char* name;
  pileup_position position;
  pileup_quat rotation;
  pileup_vec3 velocity;
  pileup_colour colour;
  const pileup_shape* shapes;
  size_t shape_count;
} pileup_prop;

typedef struct pileup_joint {
  const char* type; /* As level files spell it. */
  pileup_body a, b;
  pileup_position anchor_a, anchor_b;
  bool broken;
} pileup_joint;

typedef struct pileup_impact {
  pileup_body a, b;
  pileup_position position;
  pileup_vec3 normal; /* From `b` toward `a`. */
  float speed;
} pileup_impact;

typedef struct pileup_player {
  const char* name;
  uint32_t id, team;
  pileup_colour colour;
  bool watching;
} pileup_player;

typedef struct pileup_standing {
  uint32_t player, place, laps;
  int32_t score;
  double last_lap_s, best_lap_s, finish_s; /* 0 until there is one. */
  bool finished, out, dnf;
  float gap_s;      /* Behind the leader of a race. */
  const char* name; /* Empty until the player has left. */
} pileup_standing;

typedef struct pileup_team {
  const char* name;
  uint32_t id, place;
  int32_t score;
  pileup_colour colour;
} pileup_team;

typedef struct pileup_marker {
  const char *name, *label;
  pileup_position position;
  float radius; /* 0 is a pin, and more a zone. */
  pileup_colour colour;
} pileup_marker;

typedef struct pileup_text {
  const char *slot, *text;
} pileup_text;

enum { PILEUP_WAITING, PILEUP_COUNTDOWN, PILEUP_RUNNING, PILEUP_RESULTS };

typedef struct pileup_scene {
  double tick;
  uint32_t own_player;
  int32_t phase;
  uint64_t phase_end_tick; /* 0 when no end is set. */
  const char* mode;
  const pileup_car* own_car; /* One of `cars`, or NULL. */
  const pileup_car* cars;
  size_t car_count;
  const pileup_prop* props;
  size_t prop_count;
  const pileup_joint* joints;
  size_t joint_count;
  const pileup_impact* impacts; /* Those of this frame, or of a world's last tick. */
  size_t impact_count;
  const pileup_player* players;
  size_t player_count;
  const pileup_standing* standings; /* By place, as are the teams. */
  size_t standing_count;
  const pileup_team* teams;
  size_t team_count;
  const pileup_marker* markers;
  size_t marker_count;
  const pileup_text* texts;
  size_t text_count;
} pileup_scene;

/* The client */

/* Zero it, and set what you need. */
typedef struct pileup_client_options {
  const char* address; /* HOST, HOST:PORT or [IPV6]:PORT. */
  const char *name, *spec, *password, *ticket;
  /* For the player's key, known servers' keys and levels. With NULL, nothing is kept. */
  const char* data_dir;
  bool spectate, no_prediction;
} pileup_client_options;

enum {
  PILEUP_CONNECTING,
  PILEUP_JOINING,
  PILEUP_DOWNLOADING,
  PILEUP_PLAYING,
  PILEUP_RESUMING,
  PILEUP_DISCONNECTED
};

typedef struct pileup_session {
  int32_t state;
  int32_t tick_rate;
  uint32_t player;
  uint32_t level_count; /* Rises when pileup_client_get_level() has another level to give. */
  double rtt_ms;
  uint64_t downloaded_bytes, level_bytes;
  const char* server_name;
  /* Once disconnected: a fixed word, such as "server_full", and a line for the player. */
  const char *ending_code, *ending_message;
} pileup_session;

enum { PILEUP_FIRE = 1, PILEUP_PULL = 2, PILEUP_RESET = 4, PILEUP_FIRST_CUSTOM_BUTTON = 256 };

typedef struct pileup_input {
  pileup_controls controls;
  uint32_t buttons;
  pileup_vec3 aim; /* The world direction of a shot; zero is straight ahead. */
} pileup_input;

typedef struct pileup_chat_line {
  uint32_t from, team; /* From 0, it is the server's. With a team, only that team got it. */
  const char *name, *text;
} pileup_chat_line;

typedef struct pileup_message {
  const char* name;
  const void* data;
  size_t size;
} pileup_message;

typedef struct pileup_choice {
  const char* question;
  const char* const* options;
  size_t option_count;
} pileup_choice;

/* Starts to connect. No call waits for the network, but this one to look up a host name. */
pileup_status pileup_client_connect(const pileup_client_options* options, pileup_client** client);
/* Leaves the server. */
void pileup_client_free(pileup_client* client);
/* Receives, keeps time and sends. Call it every frame, or 30 times a second. */
pileup_status pileup_client_update(pileup_client* client);
pileup_status pileup_client_get_session(pileup_client* client, pileup_session* session);
/* After the ending "key_rejected", and if the player agrees: connects again. */
pileup_status pileup_client_trust_new_key(pileup_client* client);
/* Holds until set again. */
pileup_status pileup_client_set_input(pileup_client* client, const pileup_input* input);
pileup_status pileup_client_get_scene(pileup_client* client, pileup_scene* scene);
/* A new handle, for you to free. */
pileup_status pileup_client_get_level(pileup_client* client, pileup_level** level);
pileup_status pileup_client_choose_spec(pileup_client* client, const char* spec);
pileup_status pileup_client_set_spectating(pileup_client* client, bool spectate);

/* What is sent before the state is PILEUP_PLAYING may be dropped. */
pileup_status pileup_client_send_chat(pileup_client* client, const char* text);
pileup_status pileup_client_next_chat(pileup_client* client, pileup_chat_line* line);
pileup_status pileup_client_send_message(pileup_client* client, const pileup_message* message);
pileup_status pileup_client_next_message(pileup_client* client, pileup_message* message);
/* What the mode attached to a body under `name`. */
pileup_status pileup_client_get_field(pileup_client* client, pileup_body body, const char* name,
                                      pileup_message* field);
pileup_status pileup_client_get_choice(pileup_client* client, pileup_choice* choice);
pileup_status pileup_client_answer(pileup_client* client, size_t option);

/* The world */

typedef struct pileup_ray_hit {
  pileup_body body;
  pileup_position position;
  pileup_vec3 normal;
  float distance;
} pileup_ray_hit;

/* With the level's cars, props and joints. The level may be freed afterward. */
pileup_status pileup_world_create(const pileup_level* level, int32_t tick_rate, int32_t threads,
                                  pileup_world** world);
void pileup_world_free(pileup_world* world);
/* A NULL `spec` is the default car. */
pileup_status pileup_world_add_car(pileup_world* world, const char* spec, const pileup_spawn* spawn,
                                   pileup_body* car);
pileup_status pileup_world_remove(pileup_world* world, pileup_body body);
pileup_status pileup_world_set_controls(pileup_world* world, pileup_body car,
                                        const pileup_controls* controls);
/* In N s, at the centre of mass. */
pileup_status pileup_world_apply_impulse(pileup_world* world, pileup_body body,
                                         const pileup_vec3* impulse);
pileup_status pileup_world_step(pileup_world* world);

/* It has bodies, joints and impacts, and no players. */
pileup_status pileup_world_get_scene(pileup_world* world, pileup_scene* scene);
/* Covers every bit of every body's state. */
pileup_status pileup_world_get_hash(const pileup_world* world, uint64_t* hash);
pileup_status pileup_world_cast_ray(const pileup_world* world, const pileup_position* from,
                                    const pileup_vec3* direction, float max_distance,
                                    pileup_ray_hit* hit);
/* The bodies that reach into a sphere. */
pileup_status pileup_world_overlap(pileup_world* world, const pileup_position* centre, float radius,
                                   const pileup_body** bodies, size_t* count);

/* For rolling back. A saved world can be restored any number of times, into any world of the same
 * pileup_level and tick rate. */
pileup_status pileup_world_save(const pileup_world* world, pileup_saved_world** saved);
pileup_status pileup_world_restore(pileup_world* world, const pileup_saved_world* saved);
void pileup_saved_world_free(pileup_saved_world* saved);

#ifdef __cplusplus
}
#endif

#endif
