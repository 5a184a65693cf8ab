// The C interface, called in any order with any values, but with no dangling pointer.
#include <algorithm>
#include <cstring>

#include "parts.h"
#include "pileup/pileup.h"
#include "pileup/transport/socket.h"

namespace pileup::fuzz {
namespace {

/// What a step's bytes are read as. Its text is whatever follows.
struct CArguments {
  std::uint8_t pick =
      0;  ///< A body of the scene; from 240, `body` itself. 255 also nulls the handles.
  pileup_vec3 vector{0, 0, 1};
  float number = 2;
  pileup_position position{0, 0, -6};
  pileup_body body = 0;
};

class CCaller {
 public:
  CCaller() {
    static const std::shared_ptr<pileup_level> level = [] {
      pileup_level* parsed = nullptr;
      pileup_level_parse("a.toml", sample_level_file().data(), sample_level_file().size(), &parsed);
      return std::shared_ptr<pileup_level>(parsed, pileup_level_free);
    }();
    require(pileup_world_create(level.get(), 60, 1, &world_) == PILEUP_OK,
            "the sample level loads");
  }
  ~CCaller() {
    pileup_client_free(client_);
    pileup_saved_world_free(saved_);
    pileup_world_free(world_);
  }
  CCaller(const CCaller&) = delete;
  CCaller& operator=(const CCaller&) = delete;

  void call(const Step& step) {
    CArguments given;
    const std::size_t size = std::min(step.data.size(), sizeof given);
    std::copy_n(step.data.begin(), size, reinterpret_cast<char*>(&given));
    const std::string text(step.data.substr(size));
    const pileup_status status = step.action % 32 < 16 ? call_world(step.action % 16, given, text)
                                                       : call_client(step.action % 16, given, text);
    require(status >= PILEUP_BAD_INPUT, "only bad input fails");
    require(status >= 0 || *pileup_error_message() != 0, "a failure has a message");
  }

 private:
  pileup_body pick_body(const CArguments& given) {
    pileup_scene scene;
    require(pileup_world_get_scene(world_, &scene) == PILEUP_OK, "a world always has a scene");
    const std::size_t count = scene.car_count + scene.prop_count;
    if (given.pick >= 240 || count == 0) return given.body;
    const std::size_t index = given.pick % count;
    return index < scene.car_count ? scene.cars[index].id : scene.props[index - scene.car_count].id;
  }

  pileup_status call_world(int action, const CArguments& given, const std::string& text) {
    pileup_world* world = given.pick == 255 ? nullptr : world_;
    pileup_body body = pick_body(given);
    const pileup_spawn spawn{given.position, given.number};
    const pileup_controls controls{given.vector.z, given.vector.x, given.vector.y,
                                   given.pick % 2 == 1};
    pileup_ray_hit hit;
    const pileup_body* bodies = nullptr;
    std::size_t count = 0;
    pileup_level* level = nullptr;
    switch (action) {
      case 0:
        return pileup_world_add_car(world, text.empty() ? nullptr : text.c_str(), &spawn, &body);
      case 1: return pileup_world_set_controls(world, body, &controls);
      case 2: return pileup_world_apply_impulse(world, body, &given.vector);
      case 3:
        return pileup_world_cast_ray(world, &given.position, &given.vector, given.number, &hit);
      case 4: return pileup_world_overlap(world, &given.position, given.number, &bodies, &count);
      case 5: pileup_saved_world_free(saved_); return pileup_world_save(world, &saved_);
      case 6: return pileup_world_remove(world, body);
      case 7: return pileup_world_restore(world, saved_);
      case 8: {
        const pileup_status status = pileup_level_parse("b.toml", text.data(), text.size(), &level);
        pileup_level_free(level);
        return status;
      }
      default: return pileup_world_step(world);
    }
  }

  /// Its server is a socket of our own that never answers. client_session covers what one may say.
  pileup_status call_client(int action, const CArguments& given, const std::string& text) {
    static const auto silent = transport::open_server_socket(transport::Address::loopback(0));
    static const std::string address = silent->local_address().text();
    pileup_client* client = given.pick == 255 ? nullptr : client_;
    const pileup_client_options options{address.c_str(), text.c_str(), text.c_str(), text.c_str(),
                                        given.pick == 1 ? text.c_str() : nullptr};
    const pileup_input input{
        {given.vector.z, given.vector.x, given.number}, given.pick, given.vector};
    pileup_message message{text.c_str(), text.data(), text.size()};
    pileup_scene scene;
    pileup_session session;
    pileup_chat_line line;
    pileup_choice choice;
    switch (action) {
      case 0: pileup_client_free(client_); return pileup_client_connect(&options, &client_);
      case 1: return pileup_client_set_input(client, &input);
      case 2: return pileup_client_get_scene(client, &scene);
      case 3: return pileup_client_get_session(client, &session);
      case 4: return pileup_client_send_chat(client, text.c_str());
      case 5: return pileup_client_next_chat(client, &line);
      case 6: return pileup_client_send_message(client, &message);
      case 7: return pileup_client_next_message(client, &message);
      case 8: return pileup_client_get_field(client, given.body, text.c_str(), &message);
      case 9: return pileup_client_get_choice(client, &choice);
      case 10: return pileup_client_answer(client, given.body);
      case 11: return pileup_client_choose_spec(client, text.c_str());
      case 12: return pileup_client_set_spectating(client, given.pick != 0);
      case 13: return pileup_client_trust_new_key(client);
      default: return pileup_client_update(client);
    }
  }

  pileup_world* world_ = nullptr;
  pileup_saved_world* saved_ = nullptr;
  pileup_client* client_ = nullptr;
};

void run_c_calls(std::string_view input) {
  CCaller caller;
  for (const Step& step : steps_of(input)) caller.call(step);
}

Seeds c_call_seeds() {
  static const CArguments kUsual;
  const std::string arguments(reinterpret_cast<const char*>(&kUsual), sizeof kUsual);
  Seeds seeds(2);
  for (int action = 0; action < 32; ++action) seeds[action / 16] += step(action, arguments + "van");
  return seeds;
}

}  // namespace

std::vector<Target> c_targets() { return {{"c_interface", run_c_calls, c_call_seeds}}; }

}  // namespace pileup::fuzz
