<?xml version="1.0" encoding="UTF-8"?>
<Definitions xmlns="http://docs.oasis-open.org/tosca/ns/2011/12" targetNamespace="urn:example" id="definitions" xmlns:t="urn:example"
    xmlns:base="http://docs.oasis-open.org/tosca/ns/2011/12/ToscaBaseTypes" xmlns:std="tosca.nodes"
    xmlns:winery="http://www.opentosca.org/winery/extensions/tosca/2013/02/12">
  <NodeType name="App">
    <winery:PropertiesDefinition>
      <winery:properties><winery:key>Port</winery:key><winery:type>xsd:integer</winery:type></winery:properties>
      <winery:properties><winery:key>Password</winery:key><winery:type>xsd:string</winery:type></winery:properties>
    </winery:PropertiesDefinition>
    <Interfaces>
      <Interface name="http://opentosca.org/interfaces/lifecycle">
        <Operation name="install">
          <InputParameters>
            <InputParameter name="Port" type="xsd:string"/>
            <InputParameter name="private_address" type="xsd:string"/>
          </InputParameters>
          <OutputParameters><OutputParameter name="Url" type="xsd:string"/></OutputParameters>
        </Operation>
      </Interface>
    </Interfaces>
  </NodeType>
  <NodeTypeImplementation name="Scripts" nodeType="t:App">
    <ImplementationArtifacts>
      <ImplementationArtifact name="install" interfaceName="http://opentosca.org/interfaces/lifecycle" operationName="install"
          artifactType="base:ScriptArtifact" artifactRef="t:Installer"/>
    </ImplementationArtifacts>
  </NodeTypeImplementation>
  <ArtifactTemplate id="Installer" type="base:ScriptArtifact">
    <ArtifactReferences><ArtifactReference reference="install.sh"/></ArtifactReferences>
  </ArtifactTemplate>
  <ServiceTemplate id="site">
    <BoundaryDefinitions>
      <Properties>
        <PropertyMappings>
          <PropertyMapping serviceTemplatePropertyRef="/*[local-name()='Site']/*[local-name()='Address']" targetObjectRef="app"
              targetPropertyRef="/*[local-name()='Properties']/*[local-name()='Url']"/>
        </PropertyMappings>
      </Properties>
    </BoundaryDefinitions>
    <TopologyTemplate>
      <NodeTemplate id="server" type="std:Compute"/>
      <NodeTemplate id="app" type="t:App" minInstances="2">
        <Properties><t:Properties><t:Port>8080</t:Port><t:Password>get_input: Secret</t:Password></t:Properties></Properties>
      </NodeTemplate>
      <RelationshipTemplate id="on" type="base:HostedOn"><SourceElement ref="app"/><TargetElement ref="server"/></RelationshipTemplate>
    </TopologyTemplate>
    <Plans><Plan id="build"/></Plans>
  </ServiceTemplate>
</Definitions>
