/* Plays on a server while two ENet hosts of its own talk over real sockets, with its own allocator.
 * Exits with 0 if both work, and Pileup's ENet never used that allocator.
 * usage: own_enet HOST:PORT */
#define _POSIX_C_SOURCE 200112L
#include <enet/enet.h>
#include <pileup/pileup.h>
#include <stdlib.h>

static size_t allocations;

static void* counting_malloc(size_t size) {
  ++allocations;
  return malloc(size);
}

int main(int argc, char** argv) {
  const ENetCallbacks callbacks = {counting_malloc, free, abort};
  ENetAddress address = {0};
  if (argc != 2 || enet_initialize_with_callbacks(ENET_VERSION, &callbacks) != 0) return 2;
  enet_address_set_host_ip(&address, "127.0.0.1");
  ENetHost* listener = enet_host_create(&address, 1, 1, 0, 0);
  ENetHost* dialler = enet_host_create(&address, 1, 1, 0, 0);

  pileup_client* client;
  size_t before = allocations;
  if (pileup_client_connect(&(pileup_client_options){.address = argv[1]}, &client) != PILEUP_OK)
    return 3;
  if (allocations != before) return 4;
  enet_host_connect(dialler, &listener->address, 1, 0);

  bool connected = false;
  pileup_session session = {0};
  for (int turn = 0; turn < 6000 && !(connected && session.state == PILEUP_PLAYING); ++turn) {
    ENetEvent event;
    enet_host_service(dialler, &event, 0);
    connected |=
        enet_host_service(listener, &event, 10) > 0 && event.type == ENET_EVENT_TYPE_CONNECT;
    before = allocations;
    pileup_client_update(client);
    pileup_client_get_session(client, &session);
    if (allocations != before) return 4;
  }
  pileup_client_free(client);
  return connected && session.state == PILEUP_PLAYING && allocations > 0 ? 0 : 1;
}
