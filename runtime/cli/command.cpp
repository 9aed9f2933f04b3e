#include "runtime/cli/command.hpp"

#include <algorithm>
#include <filesystem>
#include <new>
#include <sstream>

#include <boost/program_options/options_description.hpp>
#include <boost/program_options/parsers.hpp>
#include <boost/program_options/value_semantic.hpp>

#include "runtime/api/settings.hpp"
#include "runtime/cli/error.hpp"
#include "runtime/cli/system/console.hpp"
#include "runtime/cli/text.hpp"

namespace warpemu::cli {
namespace {

namespace po = boost::program_options;

constexpr unsigned help_width = 100;

po::options_description describe(const std::string& caption, std::span<const Option> options) {
  po::options_description description(caption, help_width);
  for (const Option& option : options) {
    const std::string name(option.name);
    const std::string help(option.help);
    if (option.placeholder.empty()) {
      description.add_options()(name.c_str(), help.c_str());
    } else {
      description.add_options()(name.c_str(), po::value<std::string>()->value_name(std::string(option.placeholder)),
                                help.c_str());
    }
  }
  return description;
}

po::options_description describe(const Command& command) {
  std::vector<Option> own = command.options;
  own.push_back({"help,h", "", "Show this help."});
  std::vector<Option> settings;
  for (const internal::Setting& setting : internal::settings()) {
    if (command.takes_setting(setting.option)) settings.push_back({setting.option, setting.placeholder, setting.help});
  }
  po::options_description all(help_width);
  all.add(describe("Options", own));
  if (!settings.empty()) {
    all.add(describe("Emulator options (also as variables: WARPEMU_MAX_REGS for --max-regs, and so on)", settings));
  }
  return all;
}

/// Boost puts a space before every value, where one that may be left out must have none.
std::string help_for(const po::options_description& description) {
  std::ostringstream stream;
  stream << description;
  std::string text = stream.str();
  for (std::size_t at = 0; (at = text.find(" [=", at)) != std::string::npos;) {
    text.erase(at, 1);
    text.insert(text.find(']', at) + 1, " ");
  }
  return text;
}

[[noreturn]] void refuse_option(const Command& command, const po::options_description& description,
                                const std::string& word) {
  std::vector<std::string> names;
  for (const auto& option : description.options()) names.push_back("--" + option->long_name());
  const std::vector<std::string_view> known(names.begin(), names.end());
  const std::string_view given = cut(word, '=').head;
  refuse("unknown option {}; {}", quote(given),
         did_you_mean(given, known).value_or(fmt::format("see 'warpemu {} --help'", command.name)));
}

/// Whether a word is meant as the setting's value. `true` is more likely the program, and a file is an operand.
bool is_value_of(const internal::Setting& setting, const std::string& word) {
  std::error_code error;
  if (word.empty() || word == "true" || word == "false" || std::filesystem::exists(word, error)) return false;
  try {
    Options options;
    setting.apply(options, word);
    return true;
  } catch (const InputError&) {
    return false;
  }
}

/// The first word, with `--sanitize=true` for `--sanitize`: a value that may be left out is never the next word.
std::string with_implied_value(std::span<const std::string> words) {
  const std::string& word = words.front();
  for (const internal::Setting& setting : internal::settings()) {
    if (!setting.placeholder.starts_with('[') || !word.starts_with("--") || word.substr(2) != setting.option) continue;
    if (words.size() > 1 && is_value_of(setting, words[1]))
      refuse("{0} takes its value after '='; did you mean '{0}={1}'?", word, words[1]);
    return word + "=true";
  }
  return word;
}

/// Puts `--` before the first operand, and joins options to their values, which may be another program's options.
std::vector<std::string> fence_off_command(const Command& command, const po::options_description& description,
                                           const std::vector<std::string>& words) {
  std::vector<std::string> fenced;
  auto word = words.begin();
  for (; word != words.end() && word->starts_with('-') && *word != "--"; ++word) {
    const auto* option = description.find_nothrow(word->starts_with("--") ? word->substr(2) : *word, false);
    fenced.push_back(with_implied_value({word, words.end()}));
    if (fenced.back() != *word) continue;
    if (option == nullptr || option->semantic()->max_tokens() == 0 || word + 1 == words.end()) continue;
    if ((++word)->empty() || !fenced.back().starts_with("--")) {
      fenced.push_back(*word);
    } else {
      fenced.back() += '=' + *word;
    }
  }
  if (word != words.end() && *word != "--" && !command.owns_operand(*word)) fenced.emplace_back("--");
  fenced.insert(fenced.end(), word, words.end());
  return fenced;
}

Invocation parse(const Command& command, const po::options_description& description, std::vector<std::string> words) {
  for (auto word = words.begin(); word != words.end() && *word != "--"; ++word)
    *word = with_implied_value({word, words.end()});
  // An abbreviation that works today would break when a later option starts the same way.
  constexpr int style = po::command_line_style::unix_style ^ po::command_line_style::allow_guessing;
  Invocation::Values values;
  try {
    const auto parsed = po::command_line_parser(words).options(description).style(style).allow_unregistered().run();
    for (const po::option& option : parsed.options) {
      if (option.unregistered) refuse_option(command, description, option.original_tokens.at(0));
      const std::string value = option.value.empty() ? "true" : option.value.front();
      if (option.original_tokens.size() > 1 && value.starts_with("--")) refuse("--{} needs a value", option.string_key);
      values[option.string_key].push_back(value);
    }
  } catch (const po::error& error) {
    refuse("{}", error.what());
  }
  for (const Option& option : command.options) {
    const auto given = values.find(option.name);
    if (given != values.end() && given->second.size() > 1 && !option.repeats && !option.placeholder.empty()) {
      refuse("--{} is given more than once", option.name);
    }
  }
  return Invocation(std::move(values));
}

}  // namespace

std::span<const std::string> Invocation::all(std::string_view option) const {
  const auto found = values_.find(option);
  return found == values_.end() ? std::span<const std::string>() : found->second;
}

std::optional<std::string> Invocation::value(std::string_view option) const {
  return has(option) ? std::optional(all(option).back()) : std::nullopt;
}

Invocation Invocation::without(const std::string& option) const {
  Values rest = values_;
  rest.erase(option);
  return Invocation(std::move(rest));
}

Options Invocation::apply_settings(Options options) const {
  for (const internal::Setting& setting : internal::settings()) {
    if (const auto given = value(setting.option)) {
      Origin(fmt::format("--{}", setting.option)).blame([&] { setting.apply(options, *given); });
    }
  }
  return options;
}

Status invoke(const Command& command, const std::vector<std::string>& words) {
  const po::options_description description = describe(command);
  const Invocation invocation =
      parse(command, description, command.wraps_a_command ? fence_off_command(command, description, words) : words);
  if (!invocation.has("help")) return command.run(invocation);
  console::print(fmt::format("{}{}\n{}", command.usage, help_for(description), command.examples));
  return Status::success;
}

Status report_exception() {
  try {
    throw;
  } catch (const KernelFault& fault) {
    console::report(fault.what());
    return Status::failure;
  } catch (const PtxError& error) {
    console::report(error.what());
  } catch (const LocatedError& error) {
    console::report(error.what());
  } catch (const InputError& error) {
    console::report_error(error.what());
  } catch (const std::bad_alloc&) {
    console::report_error("the host is out of memory");
    return Status::failure;
  } catch (const std::exception& error) {
    console::report_error(error.what());
    return Status::failure;
  }
  return Status::bad_input;
}

}  // namespace warpemu::cli
