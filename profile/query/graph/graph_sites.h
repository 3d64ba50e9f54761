// Sites: the candidates for a graph's vertices.
#pragma once

#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "profile/base/executor.h"
#include "profile/base/hash.h"
#include "profile/base/table.h"
#include "profile/query/select/selection.h"
#include "profile/query/totals/top_rows.h"

namespace profscope {

// A node; or in a call tree, a node together with all its callers.
enum class SiteId : uint32_t {};

inline SiteId site_of(const TopRow& row) { return id_at<SiteId>(row.index); }

class Sites {
 public:
  static Result<Sites> of(const Query& query, const Selection& selection, bool call_tree);

  const Selection& selection() const { return selection_; }
  bool is_tree() const { return is_tree_; }
  size_t size() const { return rows_.size(); }
  std::span<const TopRow> rows() const { return rows_; }  // by site

  // The frames of a stack with weight, leaf first, where each node stands for a site.
  std::span<const Frame> frames(StackId stack, std::vector<Frame>& scratch) const;

 private:
  struct Branch {
    SiteId caller;
    NodeId node;
    bool operator==(const Branch&) const = default;
  };

  Sites(const Selection& selection, bool is_tree) : selection_(selection), is_tree_(is_tree) {}
  void grow_tree(Environment environment);

  const Selection& selection_;
  bool is_tree_;
  std::vector<TopRow> rows_;
  Table<SiteId, Branch> branches_;
  HashIndex<SiteId> branch_index_;
};

}  // namespace profscope
