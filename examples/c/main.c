/* Steps a world and rolls it back. Given a server, it then drives there for three seconds.
 *   cc -std=c99 main.c -lpileup -lm -o example-c && ./example-c [HOST:PORT] */
#define _POSIX_C_SOURCE 199309L
#include <math.h>
#include <pileup/pileup.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static pileup_status check(pileup_status status) {
  if (status < 0) {
    fprintf(stderr, "%s\n", pileup_error_message());
    exit(status == PILEUP_BAD_INPUT ? 2 : 1);
  }
  return status;
}

static double speed_of(const pileup_car* car) { return hypot(car->velocity.x, car->velocity.z); }

static uint64_t run_two_seconds(pileup_world* world) {
  uint64_t hash;
  for (int tick = 0; tick < 120; ++tick) check(pileup_world_step(world));
  check(pileup_world_get_hash(world, &hash));
  return hash;
}

static void simulate(void) {
  pileup_level* level;
  pileup_level_info info;
  pileup_world* world;
  pileup_body car;
  check(pileup_level_load("arena", &level));
  check(pileup_level_get_info(level, &info));
  check(pileup_world_create(level, 60, 1, &world));
  check(pileup_world_add_car(world, NULL, &info.spawns[0], &car));
  check(pileup_world_set_controls(world, car, &(pileup_controls){.throttle = 1}));

  pileup_saved_world* saved;
  check(pileup_world_save(world, &saved));
  const uint64_t first = run_two_seconds(world);
  check(pileup_world_restore(world, saved));
  const uint64_t second = run_two_seconds(world);

  pileup_scene scene;
  check(pileup_world_get_scene(world, &scene));
  printf("%s: %.0f m/s after two seconds, and %s after a rollback\n", info.name,
         speed_of(&scene.cars[0]), first == second ? "the same" : "another world");
  pileup_saved_world_free(saved);
  pileup_world_free(world);
  pileup_level_free(level);
}

static int drive(const char* address) {
  pileup_client* client;
  pileup_session session = {0};
  check(pileup_client_connect(&(pileup_client_options){.address = address, .name = "C"}, &client));
  check(pileup_client_set_input(client, &(pileup_input){.controls = {.throttle = 0.6F}}));

  double top_speed = 0;
  for (int frames = 0; frames < 180 && session.state != PILEUP_DISCONNECTED;) {
    nanosleep(&(struct timespec){.tv_nsec = 1000000000 / 60}, NULL);
    pileup_scene scene;
    pileup_chat_line line;
    check(pileup_client_update(client));
    check(pileup_client_get_session(client, &session));
    check(pileup_client_get_scene(client, &scene));
    while (check(pileup_client_next_chat(client, &line)) == PILEUP_OK) {
      printf("%s: %s\n", line.from == 0 ? "server" : line.name, line.text);
    }
    if (scene.own_car == NULL) continue;
    if (frames++ == 0) check(pileup_client_send_chat(client, "Hello from C"));
    top_speed = fmax(top_speed, speed_of(scene.own_car));
  }

  const bool failed = session.state == PILEUP_DISCONNECTED;
  if (failed) {
    fprintf(stderr, "%s\n", session.ending_message);
  } else {
    printf("reached %.0f m/s on %s\n", top_speed, session.server_name);
  }
  pileup_client_free(client);
  return failed;
}

int main(int argc, char** argv) {
  check(pileup_log_to_standard_error());
  simulate();
  return argc > 1 ? drive(argv[1]) : 0;
}
