// The transport replaces ENet's socket and time functions. In a program of ours, defining them is
// enough. In libpileup.so it would break the program's own ENet, so the system's ENet is loaded a
// second time, in a namespace of its own (see dlmopen), behind a module that calls back to ours.
#pragma once

#include <enet/enet.h>

/// What the transport replaces: the result, the name, the parameters and their names.
#define PILEUP_ENET_HOOKS(X)                                                                    \
  X(int, enet_initialize, (void), ())                                                           \
  X(enet_uint32, enet_time_get, (void), ())                                                     \
  X(enet_uint32, enet_host_random_seed, (void), ())                                             \
  X(ENetSocket, enet_socket_create, (ENetSocketType a), (a))                                    \
  X(void, enet_socket_destroy, (ENetSocket a), (a))                                             \
  X(int, enet_socket_bind, (ENetSocket a, const ENetAddress* b), (a, b))                        \
  X(int, enet_socket_get_address, (ENetSocket a, ENetAddress * b), (a, b))                      \
  X(int, enet_socket_set_option, (ENetSocket a, ENetSocketOption b, int c), (a, b, c))          \
  X(int, enet_socket_wait, (ENetSocket a, enet_uint32 * b, enet_uint32 c), (a, b, c))           \
  X(int, enet_socket_receive, (ENetSocket a, ENetAddress * b, ENetBuffer * c, size_t d),        \
    (a, b, c, d))                                                                               \
  X(int, enet_socket_send, (ENetSocket a, const ENetAddress* b, const ENetBuffer* c, size_t d), \
    (a, b, c, d))

struct EnetHooks {
#define PILEUP_MEMBER(result, name, parameters, arguments) result(*name) parameters;
  PILEUP_ENET_HOOKS(PILEUP_MEMBER)
#undef PILEUP_MEMBER
};
