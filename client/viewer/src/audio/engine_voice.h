#pragma once

#include "audio/mixer.h"
#include "pileup/sdk/scene.h"

namespace pileup::viewer {

/// Cars have no gearbox or cylinders, but sound as if they had those that suit their spec. Leaves
/// the gain and pan unset.
EngineSound engine_sound(const CarSpec& spec, const SceneCar& car);

}  // namespace pileup::viewer
