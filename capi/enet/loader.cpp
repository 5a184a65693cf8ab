// The functions of ENet that the transport calls, each passed on to the private copy.
#include <dlfcn.h>

#include <filesystem>
#include <stdexcept>
#include <string>

#include "hooks.h"

namespace {

/// Taken as the library loads, since its path may be relative and the program may change folder.
const std::filesystem::path kModulePath = [] {
  Dl_info self{};
  dladdr(&kModulePath, &self);
  std::error_code ignored;
  return std::filesystem::canonical(self.dli_fname, ignored).replace_filename(PILEUP_ENET_MODULE);
}();

void* loaded(void* handle) {
  if (handle == nullptr) throw std::runtime_error(std::string("cannot load ENet: ") + dlerror());
  return handle;
}

void* private_symbol(const char* name) {
  static void* const module = [] {
    void* opened = loaded(dlmopen(LM_ID_NEWLM, kModulePath.c_str(), RTLD_NOW));
#define PILEUP_ADDRESS(result, function, parameters, arguments) function,
    *static_cast<EnetHooks*>(loaded(dlsym(opened, "pileup_enet_hooks"))) = {
        PILEUP_ENET_HOOKS(PILEUP_ADDRESS)};
    return opened;
  }();
  return loaded(dlsym(module, name));
}

}  // namespace

#define PILEUP_PASS_ON(result, name, parameters, arguments)                                \
  extern "C" result name parameters {                                                      \
    static const auto function = reinterpret_cast<decltype(&name)>(private_symbol(#name)); \
    return function arguments;                                                             \
  }

// clang-format off
PILEUP_PASS_ON(int, enet_initialize_with_callbacks, (ENetVersion a, const ENetCallbacks* b), (a, b))
PILEUP_PASS_ON(ENetHost*, enet_host_create,
               (const ENetAddress* a, size_t b, size_t c, enet_uint32 d, enet_uint32 e), (a, b, c, d, e))
PILEUP_PASS_ON(void, enet_host_destroy, (ENetHost* a), (a))
PILEUP_PASS_ON(ENetPeer*, enet_host_connect,
               (ENetHost* a, const ENetAddress* b, size_t c, enet_uint32 d), (a, b, c, d))
PILEUP_PASS_ON(int, enet_host_check_events, (ENetHost* a, ENetEvent* b), (a, b))
PILEUP_PASS_ON(int, enet_host_service, (ENetHost* a, ENetEvent* b, enet_uint32 c), (a, b, c))
PILEUP_PASS_ON(void, enet_host_flush, (ENetHost* a), (a))
PILEUP_PASS_ON(ENetPacket*, enet_packet_create, (const void* a, size_t b, enet_uint32 c), (a, b, c))
PILEUP_PASS_ON(void, enet_packet_destroy, (ENetPacket* a), (a))
PILEUP_PASS_ON(int, enet_peer_send, (ENetPeer* a, enet_uint8 b, ENetPacket* c), (a, b, c))
PILEUP_PASS_ON(void, enet_peer_ping_interval, (ENetPeer* a, enet_uint32 b), (a, b))
PILEUP_PASS_ON(void, enet_peer_timeout,
               (ENetPeer* a, enet_uint32 b, enet_uint32 c, enet_uint32 d), (a, b, c, d))
PILEUP_PASS_ON(void, enet_peer_reset, (ENetPeer* a), (a))
PILEUP_PASS_ON(size_t, enet_protocol_command_size, (enet_uint8 a), (a))
// clang-format on
