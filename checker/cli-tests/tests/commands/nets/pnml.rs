//! PNML as editors save it, and what is refused.

use statepack::net::Net;

use super::{Folder, arc, block, cups, place, pnml};

/// The run to a deadlock, with each marking.
fn run_of(net: Net) -> String {
    let report = net.deadlock(true).model().unwrap().checker().run().unwrap();
    let trace = report.trace("no_deadlock").unwrap();
    let markings: Vec<_> = trace.values().map(|marking| marking.to_string()).collect();
    format!("{} by {}", markings.join(" "), trace.labels().join(", "))
}

#[track_caller]
fn assert_refused(text: &str, cause: &str) {
    let error = Net::parse(text).err().unwrap_or_else(|| panic!("it reads, despite {cause}")).to_string();
    assert!(error.contains(cause) && error.len() < 700, "{error}");
}

#[test]
fn a_net_reads_the_same_as_each_editor_saves_it() {
    let expected = "{ coins: 3, cups: 0 } { coins: 1, cups: 1 } { coins: 2, cups: 0 } { coins: 0, cups: 1 } \
                    { coins: 1, cups: 0 } by buy, return, buy, return";
    assert_eq!(run_of(cups()), expected);
    let pipe = r#"<pnml><net id="Net-One" type="P/T net"><token id="Default" enabled="true" red="0"/>
        <labels x="1" y="1"><text>A note</text></labels>
        <place id="P0"><name><value>coins</value><graphics/></name>
          <initialMarking><value>Default,3,Red,0</value></initialMarking><capacity><value>0</value></capacity></place>
        <place id="P1"><name><value>cups</value></name><initialMarking><value>Default,0</value></initialMarking></place>
        <transition id="buy"><orientation><value>0</value></orientation><rate><value>1.0</value></rate>
          <timed><value>false</value></timed><priority><value>1</value></priority></transition>
        <transition id="return"><infiniteServer><value>false</value></infiniteServer><rate><value>2.0</value></rate>
          <timed><value>false</value></timed><priority><value>1</value></priority></transition>
        <arc id="P0 to buy" source="P0" target="buy"><inscription><value>Default,2</value><graphics/></inscription>
          <tagged><value>false</value></tagged><arcpath id="000" x="1" y="1"/><type value="normal"/></arc>
        <arc id="b" source="buy" target="P1"><inscription><value/></inscription></arc>
        <arc id="c" source="P1" target="return"><inscription><value>1</value></inscription></arc>
        <arc id="d" source="return" target="P0"><inscription/></arc></net></pnml>"#;
    let tapaal = r#"<pnml xmlns="http://www.informatik.hu-berlin.de/top/pnml/ptNetb"><net id="n" type="P/T net">
        <place id="p" name="coins" initialMarking="3" invariant="&lt; inf"/><place id="q" name="cups" initialMarking="0"/>
        <transition id="s" name="buy" priority="0" urgent="false"/>
        <transition id="t" name="return" priority="0" angle="0" displayName="true" positionX="1" nameOffsetY="2"
          player="0" weight="1.0" firingMode="Random" distribution="constant" value="1.0" infiniteServer="false"/>
        <arc id="a" source="p" target="s" type="timed" inscription="[0,inf)" weight="2"/>
        <arc id="b" source="s" target="q" type="normal" inscription="1" weight="1"/>
        <arc id="c" source="q" target="t" type="timed" inscription="[0,inf)"/>
        <arc id="d" source="t" target="p" type="normal" inscription="1"/></net><k-bound bound="3"/></pnml>"#;
    let mining = r#"<pnml><net id="n" type="http://www.pnml.org/version-2009/grammar/pnmlcoremodel"><page id="n0">
        <place id="n1"><name><text> coins </text></name><toolspecific tool="ProM" localNodeID="7"/>
          <initialMarking><text>
            3<!-- to start with -->
          </text></initialMarking></place>
        <place id="n2"><name><text><![CDATA[cups]]></text></name></place>
        <transition id="n3"><name><text>buy</text></name>
          <toolspecific tool="ProM"><logevent><name>buy</name><type>complete</type></logevent></toolspecific></transition>
        <transition id="n4"><name><text>return</text></name>
          <toolspecific tool="WoPeD"><time>0</time><operator id="n4" type="104"/></toolspecific></transition>
        <arc id="a" source="n1" target="n3"><name><text>2</text></name><inscription><text>2</text></inscription>
          <arctype><text>normal</text></arctype><toolspecific tool="any"><type>curved</type></toolspecific></arc>
        <arc id="b" source="n3" target="n2"/><arc id="b" source="n2" target="n4"/><arc id="d" source="n4" target="n1"/>
        <toolspecific tool="nupn"><place id="ghost"/></toolspecific></page>
        <finalmarkings><marking><place idref="n2"><text>1</text></place></marking></finalmarkings></net></pnml>"#;
    let paged = r#"<x:pnml xmlns:x="urn:any"><x:net id="n"><x:page id="one">
        <x:arc id="a" source="far" target="buy"/><x:arc id="parallel" source="coins" target="here"/>
        <x:referencePlace id="far" ref="near"/><x:referenceTransition id="here" ref="buy"/>
        <x:page id="inner"><x:place id="coins"><x:initialMarking><x:text>3</x:text></x:initialMarking></x:place></x:page>
        </x:page><x:page id="two"><x:referencePlace id="near" ref="coins"/>
        <x:place id="cups" xml:lang="en" xmlns:y="urn:other" y:tokens="5"> <!-- empty --> </x:place>
        <x:transition id="buy"/><x:transition id="return"/><x:arc id="b" source="here" target="cups"/>
        <x:arc id="c" source="cups" target="return"/><x:arc id="d" source="return" target="far"/></x:page></x:net></x:pnml>"#;
    for text in [pipe, tapaal, mining, paged] {
        assert_eq!(run_of(Net::parse(text).unwrap()), expected, "{text}");
    }
}

#[test]
fn a_file_reads_the_same_in_each_encoding() {
    let text =
        format!("<?xml version='1.0'?>\r\n{}", block("cups.pnml").replace("coins", "pièces").replace('\n', "\r\n"));
    let (marked, folder) = (format!("\u{feff}{text}"), Folder::new());
    let files: [Vec<u8>; 6] = [
        marked.clone().into(),
        format!("{text}\x1a").into(),
        marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        marked.chars().flat_map(|it| u32::from(it).to_le_bytes()).collect(),
        text.chars().map(|it| u8::try_from(it).unwrap()).collect(),
    ];
    for bytes in files {
        let net = Net::read(folder.write("saved.pnml", bytes)).unwrap();
        assert_eq!(run_of(net), run_of(cups()).replace("coins", "pièces"));
    }
}

#[test]
fn a_node_goes_by_its_name_only_where_that_tells_it_from_the_others() {
    let named = [("a", "twin"), ("b", "twin"), ("c", ""), ("d", "two\n lines"), ("e", "c"), ("f", "g"), ("g", "f")];
    let places = named.map(|(id, name)| format!("<place id='{id}'><name><text>{name}</text></name></place>")).concat();
    let net = Net::parse(&pnml(&format!("{places}<place id='h' name='#meta'/>"))).unwrap();
    assert_eq!(run_of(net), "{ a: 0, b: 0, c#2: 0, two lines: 0, c: 0, g: 0, f: 0, h: 0 } by ");
}

#[test]
fn a_loop_needs_its_tokens_and_an_arc_of_no_weight_moves_none() {
    let objects = [place("key", 1), place("job", 1), "<transition id='one'/><transition id='two'/>".into()];
    let arcs = [("key", "two", 2), ("two", "key", 2), ("key", "one", 1), ("one", "key", 1), ("job", "one", 1)];
    let arcs = arcs.map(|(source, target, weight)| arc(source, target, weight)).concat() + &arc("one", "job", 0);
    assert_eq!(
        run_of(Net::parse(&pnml(&(objects.concat() + &arcs))).unwrap()),
        "{ key: 1, job: 1 } { key: 1, job: 0 } by one"
    );
}

#[test]
fn an_empty_net_is_dead_from_the_start() {
    assert_eq!(run_of(Net::parse(&pnml("")).unwrap()), "{  } by ");
}

#[test]
fn an_extension_that_changes_how_a_net_runs_is_refused_by_name() {
    let arc = |rest: &str| format!("<place id='p'/><transition id='t'/><arc id='a' source='p' target='t'{rest}</arc>");
    let place = |rest: &str| format!("<place id='p'{rest}</place>");
    let transition = |rest: &str| format!("<transition id='s'/><transition id='t'{rest}</transition>");
    for (objects, cause) in [
        (arc("><type value='inhibitor'/>"), "arc `a` has the type `inhibitor`, and inhibitor, reset, read"),
        (arc("><type value='test'/>"), "the type `test`"),
        (arc("><type><text>biflow</text></type>"), "the type `biflow`"),
        (arc("><arctype><text>reset</text></arctype>"), "the arctype `reset`"),
        (arc(" type='tapnInhibitor'>"), "the type `tapnInhibitor`"),
        (arc("><toolspecific tool='x'><arcType>read</arcType></toolspecific>"), "the arcType `read`"),
        (arc("><toolspecific tool='x'><inhibitor/></toolspecific>"), "inhibitor and reset arcs are not supported"),
        (arc(" type='timed' inscription='[2,4]'>"), "timed arcs"),
        (arc("><hlinscription/>"), "coloured nets"),
        (arc("><inscription><value>Default,1,Red,1</value></inscription>"), "coloured nets"),
        (arc("><inscription><structure/></inscription>"), "has <structure>, and not a plain number"),
        (place("><capacity><value>2</value></capacity>"), "place `p` has the capacity `2`, and capacities"),
        (place("><toolspecific tool='x'><capacity>2</capacity></toolspecific>"), "capacities"),
        (place(" invariant='&lt;= 5'>"), "the age of tokens"),
        (place("><type><text>store</text></type>"), "the type `store`"),
        (place("><type><text>Dot</text><structure/></type>"), "coloured nets"),
        (place("><marking><value>1</value></marking>"), "<marking>, which is no part of a place/transition net"),
        (transition("><priority><value>2</value></priority>"), "they differ in priority"),
        (transition("><toolspecific><property key='priority'>2</property></toolspecific>"), "they differ in priority"),
        (transition("><timed><value>true</value></timed>"), "only one is immediate"),
        (transition("><delay><interval/></delay>"), "time is not supported"),
        (transition("><type><text>XOR</text></type>"), "the type `XOR`"),
        (transition(" guard='x &gt; 1'>"), "guards"),
        ("<declaration/>".into(), "coloured nets"),
        ("<inhibitorArc source='p' target='t'/>".into(), "page `top` has <inhibitorArc>"),
        ("<net id='inner'/>".into(), "several nets"),
    ] {
        assert_refused(&pnml(&objects), cause);
    }
    assert_refused(&block("cups.pnml").replace("ptnet", "symmetricnet"), "line 2, column 3: net `cups` has the type");
}

#[test]
fn what_could_be_a_count_is_never_dropped() {
    let arc = |rest: &str| format!("<place id='p'/><transition id='t'/><arc id='a' source='t' target='p'{rest}</arc>");
    let place = |rest: &str| format!("<place id='p'{rest}</place>");
    for (objects, cause) in [
        (arc(" multiplicity='2'>"), "arc `a` has the attribute `multiplicity`, which is no part of"),
        (arc(">2"), "arc `a` has the bare text `2`"),
        (arc(" weight='1'><inscription><text>2</text></inscription>"), "has the weight 1, but the inscription 2"),
        (arc(" weight='2'><inscription><text>1</text></inscription>"), "has the weight 2, but the inscription 1"),
        (arc(" weight='1' inscription='2'>"), "has the weight 1, but the inscription 2"),
        (arc("><inscription text='2'/>"), "<inscription> has the attribute `text`"),
        (place(" tokens='5'>"), "place `p` has the attribute `tokens`"),
        (place(" initialmarking='5'>"), "the attribute `initialmarking`"),
        (place("><graphics/>5"), "place `p` has the bare text `5`"),
        (place(" initialMarking='5'><initialMarking>3</initialMarking>"), "is given both as `3` and as `5`"),
        (place("><initialMarking>5<text>3</text></initialMarking>"), "is given both as `3` and as `5`"),
        ("<transition id='t' delay='5'/>".into(), "transition `t` has the attribute `delay`"),
    ] {
        assert_refused(&pnml(&objects), cause);
    }
}

#[test]
fn the_weight_of_an_arc_from_tapaal_counts_despite_its_inscription_of_one() {
    let objects = "<place id='p' initialMarking='1'/><place id='q'/><transition id='t'/><arc source='p' target='t'/>\
                   <arc source='t' target='q' type='normal' inscription='1' weight='3'/>";
    assert_eq!(run_of(Net::parse(&pnml(objects)).unwrap()), "{ p: 1, q: 0 } { p: 0, q: 3 } by t");
}

#[test]
fn a_broken_net_is_refused_with_its_cause() {
    let nodes = "<place id='p'/><place id='q'/><transition id='t'/><transition id='u'/>";
    let marked = |text: &str| format!("<place id='r'><initialMarking><text>{text}</text></initialMarking></place>");
    for (more, cause) in [
        (arc("p", "q", 1), "joins two places"),
        (arc("t", "u", 1), "joins two transitions"),
        (arc("p", "top", 1), "has the target `top`, which is no place or transition"),
        (arc("p", "t", u32::MAX) + &arc("p", "t", 1), "weigh more than 4294967295"),
        ("<arc id='a' source='p' target='t'/>".repeat(2), "the id and the ends of an earlier arc"),
        ("<arc id='a' source='p'/>".into(), "arc `a` has no `target`"),
        ("<place/>".into(), "<place> has no `id`"),
        ("<transition id='p'/>".into(), "transition `p` has the id of an earlier place"),
        ("<referencePlace id='r' ref='t'/>".into(), "refers to `t`, which is not a place"),
        ("<referencePlace id='r' ref='s'/><referencePlace id='s' ref='r'/>".into(), "cycle of references"),
        ("<place id='r'><initialMarking/><initialMarking/></place>".into(), "a second <initialMarking>"),
        (marked("-1"), "the initialMarking of place `r` is `-1`, and not a whole number"),
        (marked("4294967296"), "from 0 to 4294967295"),
        (marked("1,000"), "not a whole number"),
        (marked("1.5"), "not a whole number"),
    ] {
        assert_refused(&pnml(&format!("{nodes}{more}")), cause);
    }
}

#[test]
fn what_is_not_one_net_in_plain_xml_is_refused() {
    for (text, cause) in [
        (" \n", "the file is empty"),
        ("<pnml/>", "no <net>"),
        ("<pnml><net/>\n<net/></pnml>", "line 2, column 1: the file has several nets"),
        (block("cups.xml"), "expected <pnml>, but found <property-set>"),
        ("<pnml>\n <net></page></pnml>", "line 2, column 7: the XML is malformed: expected 'net' tag, not 'page'"),
        ("<pnml>\n<net>\n<place id='p", "line 3: the XML is malformed: the file ends too soon"),
        ("<pnml><net id='&unknown;'/></pnml>", "unknown entity"),
        ("<!DOCTYPE pnml [<!ENTITY a 'aa'><!ENTITY b '&a;&a;'>]><pnml><net id='&b;'/></pnml>", "DOCTYPE"),
        ("<!DOCTYPE pnml [<!ENTITY a SYSTEM 'cups.xml'>]><pnml><net>&a;</net></pnml>", "DOCTYPE"),
    ] {
        assert_refused(text, cause);
    }
}

#[test]
fn a_file_beyond_a_limit_is_refused() {
    let many = |count, item: fn(usize) -> String| (0..count).map(item).collect::<String>();
    assert_refused(&pnml(&many(65_537, |i| format!("<place id='p{i}'/>"))), "the limit of 65536 places");
    assert_refused(&pnml(&place(&"p".repeat(1001), 0)), "the limit of 1000 bytes");
    assert_refused(&format!("<pnml {}/>", many(201, |i| format!("a{i}='>' "))), "the limit of 200 attributes");
    assert_refused(&format!("<pnml {}/>", many(33, |i| format!("xmlns:a{i}='b' "))), "the limit of 32 namespace");
    let path = Folder::new();
    let huge = path.write("huge.pnml", "");
    std::fs::File::create(&huge).unwrap().set_len((256 << 20) + 1).unwrap();
    assert!(Net::read(huge).unwrap_err().to_string().ends_with("huge.pnml: it is larger than the limit of 256 MiB"));
}

#[test]
fn deep_pages_and_long_chains_of_references_need_no_stack() {
    let depth = 20_000;
    let pages: String = (0..depth).map(|i| format!("<page><referencePlace id='r{i}' ref='r{}'/>", i + 1)).collect();
    let inside = format!("{}<transition id='t'/>{}", place(&format!("r{depth}"), 1), arc("r0", "t", 1));
    let net = Net::parse(&pnml(&(pages + &inside + &"</page>".repeat(depth)))).unwrap();
    assert_eq!(run_of(net), "{ r20000: 1 } { r20000: 0 } by t");
}
