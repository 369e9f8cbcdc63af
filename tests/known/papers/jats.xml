<?xml version="1.0"?><!DOCTYPE article SYSTEM "absent.dtd"><article><front><article-meta>
<article-id pub-id-type="doi">10.1101/2019.12.07.000001</article-id><article-version>1.2</article-version>
<title-group><article-title>On <italic>cells</italic> that divide in the dark</article-title></title-group>
<contrib-group><contrib contrib-type="author"><name><surname>Diaz</surname><given-names>Cy</given-names></name></contrib>
</contrib-group><abstract><title>Abstract</title><p>They divide.</p></abstract></article-meta></front>
<body><sec><title>Results</title><p>The &alpha; cells <xref ref-type="bibr" rid="c1">1</xref>–<xref ref-type="bibr"
rid="c3">3</xref><fig><caption><p>A cell.</p></caption></fig> divide. The others do not.</p>
<sec><title>In the dark</title><p>They divide faster.</p></sec></sec></body>
<back><sec><title>Methods</title><p>We count as in <xref ref-type="bibr" rid="c2">2-3</xref>.</p></sec><ref-list>
<ref id="c1"><mixed-citation><string-name><surname>Fox</surname>, <given-names>E.</given-names></string-name>
<year>2018</year> <article-title>How roots find water in dry soil</article-title></mixed-citation></ref>
<ref id="c2"><element-citation><article-title>Growth at night</article-title>
<pub-id pub-id-type="doi">10.5555/night</pub-id></element-citation></ref>
<ref id="c3"><mixed-citation>Lind B (2012) Counting cells by hand. Cell Letters 3: 1-9.</mixed-citation></ref>
</ref-list><app-group><app><title>Media</title><p>We used agar.</p></app></app-group></back></article>
