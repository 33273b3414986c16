// A map that stays within a count and a total weight by dropping what was used least recently. Not thread-safe.
#pragma once

#include <cstddef>
#include <list>
#include <unordered_map>
#include <utility>

#include "base/index.hpp"

namespace fftlift {

struct MemberHash {
  std::size_t operator()(const auto& key) const { return key.hash(); }
};

template <class Key, class Value, class Hash = MemberHash>
class LruCache {
 public:
  explicit LruCache(Index most_entries, Index most_weight = 0)
      : most_entries_(most_entries), most_weight_(most_weight) {}

  Value* find(const Key& key) {
    const auto found = index_.find(key);
    if (found == index_.end()) return nullptr;
    entries_.splice(entries_.begin(), entries_, found->second);
    return &found->second->value;
  }

  // Keeps an existing value. The newest entry always stays, whatever it weighs.
  Value& insert(const Key& key, Value value, Index weight = 0) {
    if (Value* existing = find(key)) return *existing;
    std::list<Entry> fresh;
    fresh.push_back({key, std::move(value), weight});
    index_.emplace(key, fresh.begin());
    entries_.splice(entries_.begin(), fresh);
    weight_ += weight;
    while (entries_.size() > 1 && (std::ssize(entries_) > most_entries_ || weight_ > most_weight_)) {
      weight_ -= entries_.back().weight;
      index_.erase(entries_.back().key);
      entries_.pop_back();
    }
    return entries_.front().value;
  }

  void clear() {
    index_.clear();
    entries_.clear();
    weight_ = 0;
  }

 private:
  struct Entry {
    Key key;
    Value value;
    Index weight;
  };

  Index most_entries_;
  Index most_weight_;
  Index weight_ = 0;
  std::list<Entry> entries_;
  std::unordered_map<Key, typename std::list<Entry>::iterator, Hash> index_;
};

}  // namespace fftlift
