// An ordinary program, for regions in optimized code. "@name" marks a line.
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdio>
#include <iostream>
#include <map>
#include <sstream>
#include <string>
#include <vector>

std::vector<std::string> parse(const std::string& text) {
  std::vector<std::string> words;
  std::istringstream in(text);
  for (std::string word; in >> word;) words.push_back(word);
  return words;
}

int main(int argc, char**) {
  std::string text;
  for (int i = 0; i < 200000; i++) text += std::to_string(i * 7919 % 5003) + " ";
  std::map<std::string, int> counts;
  for (int round = 0; round < 3; round++) {
    std::vector<std::string> words = parse(text);
    std::sort(words.begin(), words.end());                 // @sort
    for (const std::string& word : words) counts[word]++;  // @count
  }
  if (argc > 1) {
    std::signal(SIGUSR1, [](int) {});
    std::raise(SIGUSR1);
    if (fork() == 0) return static_cast<int>(parse("in a child").size());
    int status = 0;
    wait(&status);
    std::string line;
    std::getline(std::cin, line);
    std::printf("read %s; the child said %d\n", line.c_str(), WEXITSTATUS(status));
  }
  std::printf("%zu different words\n", counts.size());
  return argc - 1;
}
