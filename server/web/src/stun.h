// The server's half of ICE-lite (RFC 8445): it only answers binding requests.
#pragma once

#include <optional>
#include <string_view>

#include "pileup/transport/socket.h"

namespace pileup::web {

bool is_stun(std::span<const std::uint8_t> packet);

/// Nothing unless it is a binding request, and no smaller than the answer. The password is no
/// secret, since any visitor gets it, so the request's own signature is not checked.
std::optional<transport::Datagram> answer_binding_request(const transport::Datagram& request,
                                                          std::string_view password);

}  // namespace pileup::web
