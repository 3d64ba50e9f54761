// What a drawn graph needs beyond a listed one.
#pragma once

#include <cstdint>
#include <span>

#include "profile/base/executor.h"
#include "profile/query/graph/graph.h"

namespace profscope {

// How much a vertex tells: high where its value divides among several edges, low where it only
// passes through.
double interest_of(const Graph& graph, const Vertex& vertex);

// Removes light residual edges whose callee stays reachable from their caller.
void remove_redundant_edges(Graph& graph);

}  // namespace profscope
