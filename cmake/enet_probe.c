/* Exits with 0 if ENet calls this program's socket functions in place of its own. */
#include <enet/enet.h>

static int called;

ENetSocket enet_socket_create(ENetSocketType type) { return called = 1; }
void enet_socket_destroy(ENetSocket socket) {}
int enet_socket_bind(ENetSocket socket, const ENetAddress* address) { return 0; }
int enet_socket_get_address(ENetSocket socket, ENetAddress* address) { return 0; }
int enet_socket_set_option(ENetSocket socket, ENetSocketOption option, int value) { return 0; }
int enet_socket_wait(ENetSocket socket, enet_uint32* condition, enet_uint32 timeout) { return 0; }
int enet_socket_send(ENetSocket s, const ENetAddress* a, const ENetBuffer* b, size_t n) {
  return 0;
}
int enet_socket_receive(ENetSocket s, ENetAddress* a, ENetBuffer* b, size_t n) { return 0; }
enet_uint32 enet_time_get(void) { return 0; }
enet_uint32 enet_host_random_seed(void) { return 0; }
int enet_initialize(void) { return 0; }

int main(void) {
  enet_host_destroy(enet_host_create(NULL, 1, 1, 0, 0));
  return !called;
}
