<Definitions xmlns="http://docs.oasis-open.org/tosca/ns/2011/12" xmlns:t="urn:example" xmlns:w="urn:winery" targetNamespace="urn:example" id="d">
  <Import importType="http://docs.oasis-open.org/tosca/ns/2011/12" location="absent.tosca"/> <!-- #! cannot find the imported file -->
  <NodeType name="App">
    <w:PropertiesDefinition><w:properties><w:key>Port</w:key><w:type>xsd:integer</w:type></w:properties></w:PropertiesDefinition>
  </NodeType>
  <NodeType name="Loop"><DerivedFrom typeRef="t:Loop"/></NodeType> <!-- #! Loop -> Loop -->
  <ServiceTemplate id="s">
    <TopologyTemplate>
      <NodeTemplate id="app" type="t:App">
        <Properties><t:p><t:Port>http</t:Port></t:p></Properties> <!-- #! must be an integer -->
        <Artifacts/> <!-- #! NodeTemplate cannot hold "Artifacts" -->
      </NodeTemplate>
      <NodeTemplate id="app" type="t:App"/> <!-- #! already used on line 9 -->
      <NodeTemplate id="vm" type="t:Ubuntu"/> <!-- #! no node type "Ubuntu" in the namespace urn:example -->
      <RelationshipTemplate id="r" type="t:Link">
        <SourceElement ref="app"/>
        <TargetElement ref="ghost"/> <!-- #! with the id "ghost" -->
      </RelationshipTemplate>
    </TopologyTemplate>
  </ServiceTemplate>
</Definitions>
