// What a drawn graph needs beyond a listed one.
#pragma once

#include <cstdint>
#include <span>

#include "profile/base/executor.h"
#include "profile/query/graph/graph.h"
#include "profile/query/graph/graph_sites.h"

namespace profscope {

// How much a vertex tells: high where its value divides among several edges, low where it only
// passes through.
double interest_of(const Graph& graph, const Vertex& vertex);

// Removes light residual edges whose callee stays reachable from their caller.
void remove_redundant_edges(Graph& graph);

// Gives each listed vertex, whose site is in `sites_listed`, its nodelets of at least `cutoff`.
// They divide its flat value; or its cumulative value, if its site is among the `ends`.
void add_nodelets(Graph& graph, const Sites& sites, std::span<const SiteId> sites_listed,
                  const Table<SiteId, uint8_t>& ends, int64_t cutoff, Executor& executor);

}  // namespace profscope
