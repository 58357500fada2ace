#pragma once

#include "warehouse/files/options.h"
#include "warehouse/files/xml/elements.h"

// How Spark sees an element: as a struct of its attributes, its runs of text and its children.
namespace rowcall::warehouse {

struct XmlMember {
  std::string name;
  const XmlNode* element = nullptr;  // Null for an attribute or text.
  std::string_view text;
  bool is_attribute = false;
};

// In order, without text that is blank.
std::vector<XmlMember> members_of(const XmlNode& element, const FileOptions::Xml& options);

}  // namespace rowcall::warehouse
