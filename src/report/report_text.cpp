#include "report/report_text.hpp"

#include <algorithm>
#include <cmath>
#include <span>
#include <sstream>

#include "base/text.hpp"
#include "report/advice.hpp"

namespace fftlift {
namespace {

constexpr std::size_t kMostListedRows = 20;
constexpr std::size_t kMostNames = 5;

std::string counted(Index count, const char* one, const char* many) {
  return formatted("{} {}", count, count == 1 ? one : many);
}

// Three digits, or all those of a large number.
std::string rounded(double value) {
  return std::abs(value) >= 100 ? formatted("{:.0f}", value) : formatted("{:.3g}", value);
}

std::string in_seconds(double seconds) { return rounded(seconds) + " s"; }

std::string first_few(std::vector<std::string> names, const char* separator) {
  if (names.size() > kMostNames) {
    names[kMostNames - 1] = formatted("and {} more", names.size() - kMostNames + 1);
    names.resize(kMostNames);
  }
  return joined(names, separator);
}

std::string describe_job(const RunUsage& usage) {
  std::string text = formatted("Command: {}\n", first_few(usage.commands, "\n         "));
  text += formatted("Ran on:  {}, with fftlift {} and {}{} a transform\n",
                    first_few({usage.hosts.begin(), usage.hosts.end()}, ", "), usage.version,
                    usage.most_threads() > 1 ? "up to " : "", counted(usage.most_threads(), "thread", "threads"));
  if (usage.processes > 1) {
    text += formatted("Job:     {} processes in {}; their times are added up\n", usage.processes,
                      in_seconds(usage.updated - usage.started));
  }
  if (usage.unfinished > 0) {
    text +=
        formatted("Partial: {} killed or still running, and counted up to {} last update\n",
                  counted(usage.unfinished, "process is", "processes are"), usage.unfinished == 1 ? "its" : "their");
  }
  return text;
}

std::string describe_gain(const RunUsage& usage) {
  std::string text;
  const double saved = usage.saved_seconds();
  if (saved != 0) {
    text +=
        formatted("GPU:     {} about {}, start-up included; on the CPU alone FFTs would have taken {}\n",
                  saved > 0 ? "saved" : "lost", in_seconds(std::abs(saved)), in_seconds(usage.fft_seconds() + saved));
  }
  const auto estimates = usage.best_estimates_first();
  if (estimates.empty()) return text;
  if (std::ranges::count(usage.rows, "mpi", &Usage::engine) > 0)
    text += "GPU:     the estimate covers only each rank's local transforms; distributed ones may gain more\n";
  if (estimates[0].second <= 0)
    return text +
           "GPU:     an estimate is that none would save time, since these transforms are too small or too few\n";
  text += "GPU:     an estimate, not a measurement, of what one on each node would save, start-up included\n";
  for (const auto& [gpu, seconds] : estimates) {
    text += formatted("         {:<26}{:>9}, {:3}% of the run; FFTs would take {}\n", gpu, in_seconds(seconds),
                      std::lround(100 * seconds / usage.run_seconds), in_seconds(usage.fft_seconds() - seconds));
  }
  return text;
}

std::string table(const std::vector<Usage>& rows) {
  std::string text = formatted("{:>10} {:>10} {:>10} {:>7}  {:<8} {}\n", "seconds", "calls", "us a call", "threads",
                               "engine", "problem");
  for (const Usage& row : std::span(rows).first(std::min(kMostListedRows, rows.size()))) {
    text +=
        formatted("{:10.4f} {:10} {:>10} {:7}  {:<8} {}\n", row.seconds, row.calls,
                  rounded(1e6 * row.seconds / static_cast<double>(row.calls)), row.threads, row.engine, row.problem);
    text += formatted("{:51}{}\n", "", row.why_engine);
    if (!row.route.empty()) text += formatted("{:51}{}\n", "", row.route_text());
  }
  if (rows.size() > kMostListedRows)
    text += formatted("and {} smaller rows, which a report in JSON lists\n", rows.size() - kMostListedRows);
  return text;
}

}  // namespace

std::string as_text(const RunUsage& usage, std::optional<int> rank) {
  std::string text = formatted("fftlift report{}: FFTs took {} of {} ({:.0f}%), of which {} went on making {}\n",
                               rank ? formatted(" for rank {}", *rank) : "", in_seconds(usage.fft_seconds()),
                               in_seconds(usage.run_seconds), 100 * usage.fft_seconds() / usage.run_seconds,
                               in_seconds(usage.planning_seconds), counted(usage.plans, "plan", "plans"));
  text += describe_job(usage) + describe_gain(usage) + table(usage.rows);
  for (const std::string& advice : advise(usage)) text += formatted("To go faster: {}\n", advice);
  return text;
}

void ReportTableReader::read(std::string_view line) {
  std::vector<std::string> words;
  std::istringstream input{lower_case(line)};
  for (std::string word; input >> word;) words.push_back(word);
  if (const std::string heading = joined(words, " "); heading.starts_with("seconds calls us a call")) {
    found_one_ = true;
    has_threads_ = heading.find("threads") != std::string::npos;
    return;
  }
  // A row has an engine and then a problem. Other output may come between the rows.
  const std::size_t problem = has_threads_ ? 5 : 4;
  const auto is_engine = [](const std::string& word) {
    return word.starts_with("cpu") || word.starts_with("gpu") || word.starts_with("mpi");
  };
  const auto colon = std::ranges::find_if(words, [](const std::string& word) { return split(word, ':').size() > 2; });
  if (!found_one_ || colon == words.end() || colon == words.begin() || !is_engine(colon[-1])) return;
  if (words[0].starts_with("fftlift:")) return;
  Usage& row = rows_.emplace_back();
  double microseconds = 0;
  std::istringstream numbers(joined({words.begin(), colon - 1}, " "));
  numbers >> row.seconds >> row.calls >> microseconds;
  if (has_threads_) numbers >> row.threads;
  if (!numbers || !numbers.eof() || colon - words.begin() != static_cast<Index>(problem))
    throw std::invalid_argument("this is not a row as the report wrote it");
  row.problem = joined({colon, words.end()}, " ");
  // The first column is rounded to nothing for a small problem.
  row.seconds = std::max(row.seconds, 1e-6 * microseconds * static_cast<double>(row.calls));
}

}  // namespace fftlift
