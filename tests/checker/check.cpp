// `check old|new DEFINITIONS SCENE…` prints the type errors that one of Luau's solvers finds in strict mode, one to a line.

#include <algorithm>
#include <fstream>
#include <iostream>
#include <sstream>

#include "Luau/BuiltinDefinitions.h"
#include "Luau/ExperimentalFlags.h"
#include "Luau/Frontend.h"

static std::string read_file(const std::string& path) {
    std::ifstream file(path);
    if (!file) {
        std::cerr << "cannot read " << path << "\n";
        std::exit(2);
    }
    std::stringstream text;
    text << file.rdbuf();
    return text.str();
}

struct Files : Luau::NullFileResolver {
    std::optional<Luau::SourceCode> readSource(const Luau::ModuleName& path) override {
        return Luau::SourceCode{read_file(path), Luau::SourceCode::Module};
    }
};

static void print(std::ostream& out, const std::string& path, const Luau::Location& place, std::string message) {
    std::replace(message.begin(), message.end(), '\n', ' ');
    out << path << ":" << place.begin.line + 1 << ": " << message << "\n";
}

int main(int count, char** arguments) {
    if (count < 3) {
        std::cerr << "usage: check old|new DEFINITIONS SCENE...\n";
        return 2;
    }
    const bool is_new = std::string(arguments[1]) == "new";
    // Luau ships its fixes behind flags, which its own tools turn on.
    for (auto* flag = Luau::FValue<bool>::list; flag; flag = flag->next) {
        const std::string name = flag->name;
        if (name == "LuauSolverV2") {
            flag->value = is_new;
        } else if (name.rfind("Luau", 0) == 0 && !Luau::isAnalysisFlagExperimental(flag->name)) {
            flag->value = true;
        }
    }

    Files files;
    Luau::NullConfigResolver config;
    config.defaultConfig.mode = Luau::Mode::Strict;
    Luau::Frontend frontend(&files, &config);
    frontend.setLuauSolverMode(is_new ? Luau::SolverMode::New : Luau::SolverMode::Old);
    Luau::registerBuiltinGlobals(frontend, frontend.globals);

    const std::string definitions = arguments[2];
    const auto loaded =
        frontend.loadDefinitionFile(frontend.globals, frontend.globals.globalScope, read_file(definitions), "@inbetween", false);
    if (!loaded.success) {
        for (const auto& error : loaded.parseResult.errors) {
            print(std::cerr, definitions, error.getLocation(), error.getMessage());
        }
        for (const auto& error : loaded.module ? loaded.module->errors : Luau::ErrorVec()) {
            print(std::cerr, definitions, error.location, Luau::toString(error));
        }
        return 1;
    }
    for (int index = 3; index < count; index++) {
        for (const auto& error : frontend.check(arguments[index]).errors) {
            print(std::cout, arguments[index], error.location, Luau::toString(error));
        }
    }
}
