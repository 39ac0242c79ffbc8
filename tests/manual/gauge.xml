<Animation>
  <AnimationProperty name="needle.rotation" type="float">
    <Keyframe key="0" value="0"/>
    <Keyframe key="2" value="1.5"/>
  </AnimationProperty>
</Animation>
