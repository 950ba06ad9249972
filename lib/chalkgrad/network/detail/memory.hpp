#pragma once

#include "chalkgrad/by_hand/network.hpp"

namespace chalkgrad::detail {

/// Throws if this machine cannot hold `copies` of a network's weights and the graph of `rows` examples at once.
void require_memory(const Layers& layers, std::size_t copies, std::size_t rows);

}  // namespace chalkgrad::detail
