//! CSS selectors over an XML document, by the `selectors` crate.

use std::fmt;

use cssparser::ToCss;
use selectors::attr::{AttrSelectorOperation, CaseSensitivity, NamespaceConstraint};
use selectors::bloom::BloomFilter;
use selectors::context::{
    MatchingContext, MatchingForInvalidation, MatchingMode, NeedsSelectorFlags, QuirksMode, SelectorCaches,
};
use selectors::matching::{ElementSelectorFlags, matches_selector};
use selectors::parser::{NonTSPseudoClass, ParseRelative, PseudoElement, SelectorParseErrorKind};
use selectors::{Element, OpaqueElement, SelectorImpl, SelectorList};
use usvg::roxmltree::Node;

pub(super) type Selector = selectors::parser::Selector<Xml>;

/// The selectors of a rule; none if one of them is not valid.
pub(super) fn parse(text: &str) -> Vec<Selector> {
    let list = cssparser::Parser::new(text).parse_entirely(|input| SelectorList::parse(&Xml, input, ParseRelative::No));
    list.map(|list| list.slice().to_vec()).unwrap_or_default()
}

/// Matches selectors, and remembers the places of elements among their siblings.
#[derive(Default)]
pub(super) struct Matcher(SelectorCaches);

impl Matcher {
    pub fn matches(&mut self, selector: &Selector, element: Node<'_, '_>) -> bool {
        let (mode, quirks) = (MatchingMode::Normal, QuirksMode::NoQuirks);
        let mut context =
            MatchingContext::new(mode, None, &mut self.0, quirks, NeedsSelectorFlags::No, MatchingForInvalidation::No);
        matches_selector(selector, 0, None, XmlElement(element), &mut context)
    }
}

#[derive(Clone, Debug)]
pub(super) struct Xml;

impl SelectorImpl for Xml {
    type ExtraMatchingData<'a> = ();
    type AttrValue = Name;
    type Identifier = Name;
    type LocalName = Name;
    type NamespaceUrl = Name;
    type NamespacePrefix = Name;
    type BorrowedNamespaceUrl = Name;
    type BorrowedLocalName = Name;
    type NonTSPseudoClass = Name;
    type PseudoElement = Name;
}

/// States such as `:hover`, and parts such as `::before`, are valid and match nothing.
impl<'i> selectors::Parser<'i> for Xml {
    type Impl = Self;
    type Error = SelectorParseErrorKind;

    fn parse_is_and_where(&self) -> bool {
        true
    }

    fn parse_has(&self) -> bool {
        true
    }

    fn parse_non_ts_pseudo_class(&self, name: &str) -> Result<Name, cssparser::ParseError<Self::Error>> {
        Ok(Name::from(name))
    }

    fn parse_pseudo_element(&self, name: &str) -> Result<Name, cssparser::ParseError<Self::Error>> {
        Ok(Name::from(name))
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Name(String);

impl From<&str> for Name {
    fn from(name: &str) -> Self {
        Self(name.to_owned())
    }
}

impl AsRef<str> for Name {
    fn as_ref(&self) -> &str {
        &self.0
    }
}

impl ToCss for Name {
    fn to_css<W: fmt::Write>(&self, css: &mut W) -> fmt::Result {
        cssparser::serialize_identifier(&self.0, css)
    }
}

impl precomputed_hash::PrecomputedHash for Name {
    fn precomputed_hash(&self) -> u32 {
        0
    }
}

impl PseudoElement for Name {}

impl NonTSPseudoClass for Name {
    fn is_active_or_hover(&self) -> bool {
        false
    }

    fn is_user_action_state(&self) -> bool {
        false
    }
}

#[derive(Clone, Copy, Debug)]
struct XmlElement<'a, 'input>(Node<'a, 'input>);

/// Methods about what a still XML document never has.
macro_rules! never {
    ($($method:ident($($argument:ty),*) -> $result:ty;)*) => {$(
        fn $method(&self, $(_: $argument),*) -> $result {
            Default::default()
        }
    )*};
}

impl Element for XmlElement<'_, '_> {
    type Impl = Xml;

    never! {
        parent_node_is_shadow_root() -> bool;
        containing_shadow_host() -> Option<Self>;
        is_pseudo_element() -> bool;
        is_html_element_in_html_document() -> bool;
        match_non_ts_pseudo_class(&Name, &mut MatchingContext<Xml>) -> bool;
        match_pseudo_element(&Name, &mut MatchingContext<Xml>) -> bool;
        apply_selector_flags(ElementSelectorFlags) -> ();
        is_link() -> bool;
        is_html_slot_element() -> bool;
        has_custom_state(&Name) -> bool;
        imported_part(&Name) -> Option<Name>;
        is_part(&Name) -> bool;
        add_element_unique_hashes(&mut BloomFilter) -> bool;
    }

    /// Only the address is kept, so the node's number serves as one.
    fn opaque(&self) -> OpaqueElement {
        let number = std::num::NonZeroUsize::MIN.saturating_add(self.0.id().get_usize());
        OpaqueElement::from_ptr(std::ptr::NonNull::without_provenance(number))
    }

    fn parent_element(&self) -> Option<Self> {
        self.0.parent_element().map(Self)
    }

    fn prev_sibling_element(&self) -> Option<Self> {
        self.0.prev_sibling_element().map(Self)
    }

    fn next_sibling_element(&self) -> Option<Self> {
        self.0.next_sibling_element().map(Self)
    }

    fn first_element_child(&self) -> Option<Self> {
        self.0.first_element_child().map(Self)
    }

    fn has_local_name(&self, name: &Name) -> bool {
        self.0.tag_name().name() == name.0
    }

    fn has_namespace(&self, url: &Name) -> bool {
        self.0.tag_name().namespace().unwrap_or_default() == url.0
    }

    fn is_same_type(&self, other: &Self) -> bool {
        self.0.tag_name() == other.0.tag_name()
    }

    fn attr_matches(&self, _: &NamespaceConstraint<&Name>, name: &Name, test: &AttrSelectorOperation<&Name>) -> bool {
        self.0.attributes().any(|attribute| attribute.name() == name.0 && test.eval_str(attribute.value()))
    }

    fn has_id(&self, id: &Name, _: CaseSensitivity) -> bool {
        self.0.attribute("id") == Some(&id.0)
    }

    fn has_class(&self, name: &Name, _: CaseSensitivity) -> bool {
        self.0.attribute("class").is_some_and(|classes| classes.split_ascii_whitespace().any(|class| class == name.0))
    }

    fn is_empty(&self) -> bool {
        self.0.children().all(|child| child.is_comment())
    }

    fn is_root(&self) -> bool {
        self.0.parent_element().is_none()
    }
}
