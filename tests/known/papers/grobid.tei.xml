<TEI xmlns="http://www.tei-c.org/ns/1.0"><teiHeader><fileDesc>
<titleStmt><title>Graphs for parsing short sentences</title></titleStmt><sourceDesc><biblStruct><analytic>
<author><persName><forename>Bo</forename><surname>Lind</surname></persName></author></analytic>
<idno type="arXiv">arXiv:2101.00001v1</idno></biblStruct></sourceDesc></fileDesc>
<profileDesc><abstract><p>We parse with graphs.</p></abstract></profileDesc></teiHeader>
<text><body><div><head n="1.">Introduction</head><p><s>Others use trees <ref type="bibr" target="#b0">[1,</ref>
<ref type="bibr" target="#b1">2]</ref>.</s><s>We do not <ref type="bibr">[9]</ref>.</s></p></div>
<div><head n="1.1">Edges</head><p>An edge joins two words.</p><formula>x = y</formula></div>
<figure><figDesc>A graph after <ref type="bibr" target="#b1">[2]</ref>.</figDesc></figure></body>
<back><div type="annex"><div><head>Proofs</head><p>The proof is short.</p></div></div><div type="references"><listBibl>
<biblStruct xml:id="b0"><analytic><title>Naive trees</title><author><persName><forename>A</forename>
<surname>Okoro</surname></persName></author></analytic><idno>arXiv:2004.00588</idno>
<monogr><title>Press</title><imprint><date when="2020-04"/></imprint></monogr></biblStruct>
<biblStruct xml:id="b1"><monogr><title>A book of forests</title></monogr></biblStruct>
</listBibl></div></back></text></TEI>
