<Animation>
  <AnimationProperty name="count.text" type="string">
    <Keyframe key="0" value="3"/>
    <Keyframe key="1" value="2"/>
    <Keyframe key="2" value="1"/>
    <Keyframe key="3" value="Go"/>
  </AnimationProperty>
  <AnimationProperty name="dial.trim" type="vector">
    <Keyframe key="0" value="0 0"/>
    <Keyframe key="3" value="0 1"/>
  </AnimationProperty>
  <AnimationProperty name="dial.stroke" type="color:gated">
    <Keyframe key="0" value="#ff6b5e"/>
    <Keyframe key="2" value="#ffc266"/>
    <Keyframe key="3" value="#6fdcb0"/>
  </AnimationProperty>
  <AnimationProperty name="flame.opacity" type="float:quadraticInAndOut">
    <Keyframe key="0" value="0"/>
    <Keyframe key="2" value="0"/>
    <Keyframe key="3" value="1"/>
  </AnimationProperty>
</Animation>
