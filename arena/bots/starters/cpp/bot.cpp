// A UNO bot. Each line that it reads is a word, and then key=value pairs, such as:
//   decision table=1 phase=turn legal_actions=R5,W:R,W:Y,W:G,W:B,draw hand=R5,G2,W top=R9 ...
// It answers a `decision` with one action. `start`, `event` and `end` lines need no answer.
// Many tables are open at once, so keep any memory by table. Print all else to std::cerr.
#include <iostream>
#include <map>
#include <sstream>
#include <string>
#include <vector>

using Fields = std::map<std::string, std::string>;

std::vector<std::string> split(const std::string& text, char separator) {
    std::vector<std::string> parts;
    std::istringstream stream(text);
    for (std::string part; std::getline(stream, part, separator);) parts.push_back(part);
    return parts;
}

std::string choose(Fields& decision) {
    const auto actions = split(decision["legal_actions"], ',');
    const auto hand = split(decision["hand"], ',');
    std::string best = actions[0];  // With no card to play: draw, pass or accept.
    int best_merit = -100;
    for (const auto& action : actions) {
        if (action[0] >= 'a') continue;  // Only a play begins with a capital.
        const bool wild = action[0] == 'W';
        const char color = wild ? action.back() : action[0];  // A wild names its colour.
        int merit = wild ? -20 : 0;                           // Save wilds for last.
        for (const auto& card : hand) merit += card[0] == color;
        if (merit > best_merit) {
            best = action;
            best_merit = merit;
        }
    }
    return best;
}

int main() {
    std::ios::sync_with_stdio(false);
    for (std::string line; std::getline(std::cin, line);) {
        if (line.rfind("decision ", 0) != 0) continue;
        Fields fields;
        for (const auto& pair : split(line, ' ')) {
            const auto equals = pair.find('=');
            if (equals != std::string::npos) fields[pair.substr(0, equals)] = pair.substr(equals + 1);
        }
        std::cout << choose(fields) << std::endl;  // std::endl flushes, and '\n' does not.
    }
}
